//! `rpento-bindgen MODULE FOLDER` writes `engine.js`, its types and `engine_bg.wasm`.
//!
//! The `wasm-bindgen` command would do the same. But it must match the library's version exactly, which one lock file
//! guarantees, and it takes several times as long to build.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, folder] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: rpento-bindgen MODULE FOLDER".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).out_name("engine").web(true)?.typescript(true).remove_name_section(true);
    // A bundler would look for the file that the default names.
    bindgen.omit_default_module_path(true);
    Ok(bindgen.generate(folder)?)
}
