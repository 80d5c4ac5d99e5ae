//! A cache of what is costly to make, such as a rule's compiled code, for the whole process.

use std::borrow::Borrow;
use std::hash::Hash;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

use lru::LruCache;
use rustc_hash::FxBuildHasher;

const CAPACITY: NonZeroUsize = NonZeroUsize::new(16).unwrap();

/// The values that were used last. Nothing waits for its lock, since after a fork the thread that held it may no
/// longer exist. So a value is now and then made twice.
pub(crate) struct Recent<K, V>(Mutex<Option<LruCache<K, Arc<V>, FxBuildHasher>>>);

impl<K: Hash + Eq, V> Recent<K, V> {
    pub const fn new() -> Self {
        Self(Mutex::new(None))
    }

    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<Arc<V>>
    where
        K: Borrow<Q>,
    {
        self.0.try_lock().ok()?.as_mut()?.get(key).cloned()
    }

    pub fn put(&self, key: K, value: Arc<V>) {
        if let Ok(mut cache) = self.0.try_lock() {
            cache.get_or_insert_with(|| LruCache::with_hasher(CAPACITY, FxBuildHasher)).put(key, value);
        }
    }
}
