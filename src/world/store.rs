//! The hecs world, in a form that can be cloned. A component's type is noted when it is first
//! added, so a checkpoint copies a new component with no more code.

use hecs::{Archetype, ColumnBatchBuilder, ColumnBatchType, Component, Entity, Query, TypeInfo};

/// Every actor's components.
#[derive(Default)]
pub(crate) struct Components {
    ecs: hecs::World,
    columns: Vec<Column>,
}

/// How to copy all the components of one type.
#[derive(Clone, Copy)]
pub(crate) struct Column {
    info: TypeInfo,
    copy: fn(&Archetype, &mut ColumnBatchBuilder),
}

impl Column {
    fn of<T: Component + Clone>() -> Self {
        let copy = |from: &Archetype, to: &mut ColumnBatchBuilder| {
            if let Some((from, mut to)) = from.get::<&T>().zip(to.writer::<T>()) {
                from.iter().for_each(|component| _ = to.push(component.clone()));
            }
        };
        Self { info: TypeInfo::of::<T>(), copy }
    }
}

/// A tuple of components that can all be cloned.
pub(crate) trait Bundle: hecs::DynamicBundle {
    fn columns() -> impl Iterator<Item = Column>;
}

macro_rules! bundles {
    ($(($($type:ident),+))*) => {$(
        impl<$($type: Component + Clone),+> Bundle for ($($type,)+) {
            fn columns() -> impl Iterator<Item = Column> {
                [$(Column::of::<$type>()),+].into_iter()
            }
        }
    )*};
}
bundles!((A)(A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E)(A, B, C, D, E, F));

impl Components {
    pub(super) fn spawn<B: Bundle>(&mut self, bundle: B) -> Entity {
        self.note_types::<B>();
        self.ecs.spawn(bundle)
    }

    pub(super) fn despawn(&mut self, entity: Entity) {
        self.ecs.despawn(entity).expect("an actor has an entity");
    }

    pub fn insert<B: Bundle>(&mut self, entity: Entity, bundle: B) {
        self.note_types::<B>();
        self.ecs.insert(entity, bundle).expect("an actor has an entity");
    }

    #[inline]
    pub fn get<T: Component>(&self, entity: Entity) -> Option<hecs::Ref<'_, T>> {
        self.ecs.get::<&T>(entity).ok()
    }

    #[inline]
    pub fn get_mut<Q: Query>(&mut self, entity: Entity) -> Option<Q::Item<'_>> {
        self.ecs.query_one_mut::<Q>(entity).ok()
    }

    /// For looking up many entities.
    pub fn view<Q: Query>(&self) -> hecs::ViewBorrow<'_, Q> {
        self.ecs.view()
    }

    /// Each holds the actors that have the same components. They are in no fixed order, so no
    /// result may depend on it.
    pub fn tables(&self) -> impl Iterator<Item = &Archetype> {
        self.ecs.archetypes()
    }

    fn note_types<B: Bundle>(&mut self) {
        for column in B::columns() {
            if !self.columns.iter().any(|known| known.info == column.info) {
                self.columns.push(column);
            }
        }
    }
}

impl Clone for Components {
    /// Every entity keeps its handle.
    fn clone(&self) -> Self {
        let mut ecs = hecs::World::new();
        let ids = self.ecs.archetypes().flat_map(Archetype::ids);
        // hecs searches its free list for each handle that it is given, so that is kept empty.
        let placeholders: Vec<Entity> =
            ecs.reserve_entities(ids.max().map_or(0, |id| id + 1)).collect();
        ecs.flush();
        let mut handles = self.ecs.iter().map(|entity| entity.entity());
        for archetype in self.ecs.archetypes().filter(|archetype| !archetype.is_empty()) {
            let columns = || self.columns.iter().filter(|it| archetype.has_dynamic(it.info.id()));
            let mut types = ColumnBatchType::new();
            columns().for_each(|column| _ = types.add_dynamic(column.info));
            let mut batch = types.into_batch(archetype.len());
            columns().for_each(|column| (column.copy)(archetype, &mut batch));
            let handles: Vec<Entity> = handles.by_ref().take(archetype.len() as usize).collect();
            debug_assert!(handles.iter().map(|it| it.id()).eq(archetype.ids().iter().copied()));
            ecs.spawn_column_batch_at(&handles, batch.build().expect("every column is copied"));
        }
        for unused in placeholders.into_iter().filter(|entity| !self.ecs.contains(*entity)) {
            // It fails for one whose number is now that of a copy.
            _ = ecs.despawn(unused);
        }
        Self { ecs, columns: self.columns.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clone_has_the_same_handles_and_components_and_no_more() {
        let mut original = Components::default();
        let mut entities: Vec<Entity> = (0..9_u32).map(|n| original.spawn((n,))).collect();
        for index in [7, 2, 1] {
            original.despawn(entities.remove(index));
        }
        entities.push(original.spawn((100_u32,)));
        original.insert(entities[1], ("extra", 0.5_f32));
        let mut copy = original.clone();
        for &entity in &entities {
            assert_eq!(*copy.get::<u32>(entity).unwrap(), *original.get::<u32>(entity).unwrap());
            assert_eq!(copy.get::<&str>(entity).is_some(), entity == entities[1]);
        }
        assert_eq!(copy.ecs.len(), 7);
        *copy.get_mut::<&mut u32>(entities[0]).unwrap() = 55;
        assert_eq!(*original.get::<u32>(entities[0]).unwrap(), 0);
    }
}
