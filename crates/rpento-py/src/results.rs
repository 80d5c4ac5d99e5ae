//! Making the dataclasses of `rpento._results`.

/// Calls the class of this name. With `..value`, it starts from the fields that the library serialises.
///
/// Those travel as JSON, since serde has no integer of over 128 bits, and a population may be one.
macro_rules! result {
    ($py:expr, $class:literal $(, $field:ident: $value:expr)* $(, ..$rest:expr)?) => {{
        let results = $py.import("rpento._results")?;
        let fields = pyo3::types::PyDict::new($py);
        $(
            let json = serde_json::to_string($rest).map_err(std::io::Error::other)?;
            fields.call_method1("update", (results.call_method1("_fields_in", (json,))?,))?;
        )?
        $(fields.set_item(stringify!($field), $value)?;)*
        results.call_method($class, (), Some(&fields))
    }};
}
pub(crate) use result;
