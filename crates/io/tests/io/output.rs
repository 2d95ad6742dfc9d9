//! Outputs are checked early, and written whole or not at all.

use std::fs;

use raywright_io::OutputFile;

use crate::fixture::assert_says;

#[test]
fn nothing_changes_before_the_write() {
    let folder = tempfile::tempdir().unwrap();
    let (old, new) = (folder.path().join("old.png"), folder.path().join("new.png"));
    fs::write(&old, "older and longer").unwrap();
    let outputs = [&old, &new].map(|path| OutputFile::create(path).unwrap());
    assert_eq!(fs::read(&old).unwrap(), b"older and longer");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    let permissions = fs::metadata(&old).unwrap().permissions();

    outputs.into_iter().for_each(|output| output.write(b"new").unwrap());
    assert_eq!([fs::read(&old).unwrap(), fs::read(&new).unwrap()], [b"new"; 2]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    assert_eq!(fs::metadata(&new).unwrap().permissions(), permissions);
}

#[test]
fn a_place_that_cannot_be_written_fails_at_once() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("file"), "").unwrap();
    for name in ["missing/a.png", "file/a.png", ".", "new/", &"n".repeat(300)] {
        let error = OutputFile::create(&folder.path().join(name)).unwrap_err();
        assert_says(&error, "cannot write");
        assert_says(&error, name);
    }
}

#[test]
fn a_failed_write_leaves_no_litter() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.png");
    let output = OutputFile::create(&path).unwrap();
    fs::create_dir(&path).unwrap();
    assert_says(output.write(b"new").unwrap_err(), "a.png");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(unix)]
mod unix {
    use std::fs::{self, File};
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{FileTypeExt, symlink};
    use std::process::Command;

    use raywright_io::OutputFile;

    #[test]
    fn a_link_is_written_through() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("link.png");
        symlink("target.png", &link).unwrap();
        for bytes in [b"one", b"two"] {
            OutputFile::create(&link).unwrap().write(bytes).unwrap();
            assert!(link.is_symlink());
            assert_eq!(fs::read(folder.path().join("target.png")).unwrap(), bytes);
        }
    }

    #[test]
    fn a_named_pipe_stays_a_pipe() {
        let folder = tempfile::tempdir().unwrap();
        let pipe = folder.path().join("pipe");
        assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let reader = std::thread::spawn({
            let pipe = pipe.clone();
            || fs::read(pipe).unwrap()
        });
        OutputFile::create(&pipe).unwrap().write(b"stats").unwrap();
        assert!(fs::metadata(&pipe).unwrap().file_type().is_fifo());
        assert_eq!(reader.join().unwrap(), b"stats");
    }

    #[test]
    fn a_redirected_descriptor_is_appended_to() {
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("log");
        fs::write(&log, "before ").unwrap();
        let open = File::options().append(true).open(&log).unwrap();
        let descriptor = format!("/dev/fd/{}", open.as_raw_fd());
        OutputFile::create(descriptor.as_ref()).unwrap().write(b"stats").unwrap();
        assert_eq!(fs::read(&log).unwrap(), b"before stats");
    }
}
