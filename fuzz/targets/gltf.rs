//! Any bytes load or are refused, and what loads can be posed.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Every file that the model names holds the model's own bytes.
    let resolver = |_: &str, _| Ok(bytes.to_vec());
    if let Ok(mut import) =
        raywright_io::import_model("a.gltf", bytes, &resolver, &Default::default())
    {
        let clips = import.animation.default_clips();
        import.animation.pose(&mut import.scene, &clips, 0.7).expect("a model can be posed");
        import.scene.placed_nodes().expect("its nodes form trees");
    }
});
