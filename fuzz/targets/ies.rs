//! Any bytes give a finite light or are refused.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(profile) = raywright_io::import_ies("a.ies", bytes) {
        assert!(profile.candela.is_finite() && profile.candela >= 0.0);
    }
});
