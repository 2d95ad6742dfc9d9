//! What `host.ts` lends to the module, and values for it.

use js_sys::{JSON, Reflect};
use raywright::Suspension;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../host.js")]
extern "C" {
    fn wake();
    pub fn panicked(message: &str);
    /// None if there is no such file.
    #[wasm_bindgen(catch, js_name = readBeside)]
    pub fn read_beside(url: &str, name: &str) -> Result<Option<Vec<u8>>, JsValue>;
}

#[expect(unsafe_code, reason = "a suspending import cannot have wasm-bindgen's wrapper around it")]
#[link(wasm_import_module = "../host.js")]
// SAFETY: it takes and gives nothing. While it waits, only wgpu's callbacks enter the module, and they return.
unsafe extern "C" {
    safe fn sleep();
}

pub const SUSPENSION: Suspension = Suspension { sleep: || sleep(), wake };

/// An object with the fields of `json`, and `more`.
pub fn object<const N: usize>(json: &serde_json::Value, more: [(&str, JsValue); N]) -> JsValue {
    let object = JSON::parse(&json.to_string()).expect("serde writes JSON");
    for (name, value) in more {
        Reflect::set(&object, &name.into(), &value).expect("it is an object");
    }
    object
}
