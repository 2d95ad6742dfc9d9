//! What the npm package's worker runs. A message is JSON, in which numbers stand for the arrays beside it.
//!
//! A call that waits for WebGPU is suspended by JavaScript Promise Integration, which only a bare export
//! allows. So a call is made in three steps: `prepare`, `run` and `answer`. The worker makes one at a time.

#![cfg(target_family = "wasm")]

mod arrays;
mod call;
mod edit;
mod failure;
mod host;
mod ids;
mod load;
mod material;
mod mesh;
mod named;
mod node;
mod render;
mod settings;
mod surroundings;
mod texture;

use std::cell::RefCell;

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use self::arrays::Arrays;
use self::call::Session;
use self::failure::Failure;

thread_local! {
    static SESSION: RefCell<Session> = RefCell::default();
    static REQUEST: RefCell<(String, Arrays)> = RefCell::default();
    static ANSWER: RefCell<Result<JsValue, Failure>> = const { RefCell::new(Ok(JsValue::NULL)) };
}

/// Comes first. `can_suspend` tells whether [`run`] will be called through `WebAssembly.promising`.
#[wasm_bindgen]
pub fn start(can_suspend: bool) {
    std::panic::set_hook(Box::new(|panic| host::panicked(&panic.to_string())));
    if can_suspend {
        host::SUSPENSION.install();
    }
}

/// Edits a scene. A failure is kept for the scene's next flush.
#[wasm_bindgen]
pub fn edit(scene: u32, json: &str, arrays: Vec<Uint8Array>) {
    SESSION.with_borrow_mut(|session| session.edit(scene, json, &Arrays(arrays)));
}

/// Sets the call that [`run`] makes.
#[wasm_bindgen]
pub fn prepare(json: String, arrays: Vec<Uint8Array>) {
    REQUEST.set((json, Arrays(arrays)));
}

/// Makes the prepared call.
#[expect(unsafe_code, reason = "no other symbol has this name")]
#[unsafe(export_name = "run_prepared")]
pub extern "C" fn run() {
    let (json, arrays) = REQUEST.take();
    let call = failure::parse(&json);
    ANSWER
        .set(call.and_then(|call| SESSION.with_borrow_mut(|session| session.call(call, &arrays))));
}

/// Gives what the call gave, or throws its kind of failure and a message.
#[wasm_bindgen]
pub fn answer() -> Result<JsValue, JsValue> {
    ANSWER
        .replace(Ok(JsValue::NULL))
        .map_err(|failure| host::object(&serde_json::json!(failure), []))
}
