//! The numbers by which a page names things. It picks its own, so that adding one needs no answer.

use std::any::{Any, TypeId, type_name};
use std::collections::HashMap;

use raywright::scene::{Handle, Resource};

use crate::failure::{Failure, Kind};

pub type Id = u32;

/// The page counts up from 1, and the module down from the top.
pub struct Counter(Id);

impl Default for Counter {
    fn default() -> Self {
        Self(Id::MAX)
    }
}

#[derive(Default)]
pub struct Ids {
    handles: HashMap<Id, Box<dyn Any>>,
    ids: HashMap<(TypeId, usize), Id>,
}

impl Ids {
    pub fn insert<T: Resource>(&mut self, id: Id, handle: Handle<T>) {
        self.handles.insert(id, Box::new(handle));
        self.ids.insert((TypeId::of::<T>(), handle.index()), id);
    }

    pub fn get<T: Resource>(&self, id: Id) -> Result<Handle<T>, Failure> {
        self.handles.get(&id).and_then(|own| own.downcast_ref()).copied().ok_or_else(|| {
            let kind = type_name::<T>().rsplit(':').next().unwrap_or_default().to_lowercase();
            Failure::new(Kind::Scene, format!("the scene has no {kind} {id}"))
        })
    }

    pub fn optional<T: Resource>(&self, id: Option<Id>) -> Result<Option<Handle<T>>, Failure> {
        id.map(|id| self.get(id)).transpose()
    }

    pub fn remove(&mut self, id: Id) {
        self.handles.remove(&id);
    }

    /// The id of `handle`, which gets one if it has none.
    pub fn of<T: Resource>(&mut self, handle: Handle<T>, counter: &mut Counter) -> Id {
        let known = self.ids.get(&(TypeId::of::<T>(), handle.index())).copied();
        known.filter(|&id| self.get(id).is_ok_and(|own| own == handle)).unwrap_or_else(|| {
            counter.0 -= 1;
            self.insert(counter.0, handle);
            counter.0
        })
    }
}
