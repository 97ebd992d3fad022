//! Which source files depend on which, read from the paths that they name.
//!
//! A path counts for the file that defines its item, however many re-exports lie between. Test code does not count.
//! Method calls name no path, so an `impl` block in another file than its type is not seen.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree, Visibility};

/// For each file, the files that it depends on and the items that it takes from each.
pub type Graph = BTreeMap<String, BTreeMap<String, BTreeSet<String>>>;

type Segments = Vec<String>;

#[derive(Default)]
struct Module {
    file: String,
    children: Vec<String>,
    items: BTreeSet<String>,
    /// What each name that a `use` brings in stands for.
    aliases: BTreeMap<String, Segments>,
    globs: Vec<Segments>,
    mentions: BTreeSet<Segments>,
}

#[derive(Default)]
struct Crate(BTreeMap<Segments, Module>);

enum Definition {
    Module(Segments),
    Item(Segments, String),
}

/// The graph of the library whose `lib.rs` is in `folder`.
pub fn graph(folder: &Path) -> Graph {
    let mut library = Crate::default();
    library.load(folder, Vec::new());
    let mut graph = Graph::new();
    for (path, module) in &library.0 {
        let imports = graph.entry(module.file.clone()).or_default();
        for mention in &module.mentions {
            if let Some(Definition::Item(owner, name)) = library.resolve(path, mention, 0)
                && owner != *path
            {
                imports.entry(library.0[&owner].file.clone()).or_default().insert(name);
            }
        }
    }
    graph
}

impl Crate {
    fn load(&mut self, folder: &Path, path: Segments) {
        let stem = if path.is_empty() { "lib".to_owned() } else { path.join("/") };
        let file = [format!("{stem}.rs"), format!("{stem}/mod.rs")].into_iter().find(|it| folder.join(it).exists());
        let mut module = Module { file: file.unwrap(), ..Module::default() };
        let syntax = syn::parse_file(&std::fs::read_to_string(folder.join(&module.file)).unwrap()).unwrap();
        module.items = syntax.items.iter().filter_map(name_of).collect();
        module.visit_file(&syntax);
        for child in &module.children {
            self.load(folder, [&path[..], std::slice::from_ref(child)].concat());
        }
        self.0.insert(path, module);
    }

    /// `None` for a local variable, or for an item of another crate.
    fn resolve(&self, from: &[String], path: &[String], hops: usize) -> Option<Definition> {
        // `use serde;` and globs of each other would lead round for ever.
        const MAX_HOPS: usize = 8;
        let Some((name, rest)) = path.split_first() else { return Some(Definition::Module(from.to_vec())) };
        let module = &self.0[from];
        let is_child = module.children.contains(name);
        let first = match name.as_str() {
            _ if hops > MAX_HOPS => return None,
            "crate" => Definition::Module(Vec::new()),
            "self" => Definition::Module(from.to_vec()),
            "super" => Definition::Module(from.split_last()?.1.to_vec()),
            // A function may have the name of a module.
            _ if module.items.contains(name) && (rest.is_empty() || !is_child) => {
                Definition::Item(from.to_vec(), name.clone())
            }
            _ if is_child && !(rest.is_empty() && module.aliases.contains_key(name)) => {
                Definition::Module([from, &path[..1]].concat())
            }
            _ => match module.aliases.get(name) {
                Some(target) => self.resolve(from, target, hops + 1)?,
                None => {
                    let mut others = module.globs.iter().filter(|glob| glob.first() != Some(name));
                    others.find_map(|glob| self.resolve(from, &[glob, &path[..1]].concat(), hops + 1))?
                }
            },
        };
        match first {
            Definition::Module(inner) => self.resolve(&inner, rest, hops),
            item => Some(item),
        }
    }
}

impl Module {
    fn add_use(&mut self, tree: &UseTree, mut path: Segments, is_export: bool) {
        let (name, alias) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(&step.tree, path, is_export);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|it| self.add_use(it, path.clone(), is_export));
            }
            UseTree::Glob(_) => return self.globs.push(path),
            UseTree::Name(it) => (&it.ident, None),
            UseTree::Rename(it) => (&it.ident, Some(it.rename.to_string())),
        };
        path.extend((name != "self").then(|| name.to_string()));
        // A trait is used without being named again, so a private import counts by itself.
        if !is_export {
            self.mentions.insert(path.clone());
        }
        self.aliases.insert(alias.unwrap_or_else(|| path.last().unwrap().clone()), path);
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        match item {
            _ if is_for_tests(item) => {}
            Item::Mod(it) if it.content.is_none() => self.children.push(it.ident.to_string()),
            Item::Use(it) => self.add_use(&it.tree, Vec::new(), !matches!(it.vis, Visibility::Inherited)),
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.mentions.insert(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    /// The arguments of a macro have no grammar, so paths are picked from their text.
    fn visit_macro(&mut self, call: &syn::Macro) {
        static STRING_OR_PATH: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?s-u)'\\?"'|"(?:(?u:[^"\\])|\\(?u:.))*"|(\w+(?: ?:: ?\w+)+|\b[A-Z]\w*)"#).unwrap()
        });
        for path in STRING_OR_PATH.captures_iter(&call.tokens.to_string()).filter_map(|found| found.get(1)) {
            self.mentions.insert(path.as_str().split("::").map(|name| name.trim().to_owned()).collect());
        }
        self.visit_path(&call.path);
    }
}

fn name_of(item: &Item) -> Option<String> {
    let name = match item {
        Item::Const(it) => &it.ident,
        Item::Enum(it) => &it.ident,
        Item::Fn(it) => &it.sig.ident,
        Item::Macro(it) => it.ident.as_ref()?,
        Item::Mod(it) if it.content.is_some() => &it.ident,
        Item::Static(it) => &it.ident,
        Item::Struct(it) => &it.ident,
        Item::Trait(it) => &it.ident,
        Item::Type(it) => &it.ident,
        _ => return None,
    };
    Some(name.to_string())
}

fn is_for_tests(item: &Item) -> bool {
    let attributes: &[Attribute] = match item {
        Item::Fn(it) => &it.attrs,
        Item::Impl(it) => &it.attrs,
        Item::Mod(it) => &it.attrs,
        Item::Use(it) => &it.attrs,
        _ => &[],
    };
    attributes.iter().any(|it| it.path().is_ident("cfg") && it.parse_args::<syn::Ident>().is_ok_and(|it| it == "test"))
}
