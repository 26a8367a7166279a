//! Puts scripts and maps into exported games. Godot leaves out every file that is not a resource.

use godot::classes::{EditorExportPlugin, EditorPlugin, IEditorPlugin, Script};
use godot::prelude::*;

/// An extension's editor plugins are always on, where one in GDScript must be enabled by hand.
#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct NpcsimEditorPlugin {
    exporter: Option<Gd<EditorExportPlugin>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for NpcsimEditorPlugin {
    fn enter_tree(&mut self) {
        let exporter = load::<Script>("res://addons/npcsim/export.gd").call("new", &[]).to();
        self.base_mut().add_export_plugin(&exporter);
        self.exporter = Some(exporter);
    }

    fn exit_tree(&mut self) {
        if let Some(exporter) = self.exporter.take() {
            self.base_mut().remove_export_plugin(&exporter);
        }
    }
}
