//! The syntax tree of a CEL expression. Macros stay whole, as later stages treat each as one construct.

use std::ops::Range;

/// Tells the nodes of one expression apart.
pub(crate) type NodeId = u32;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Expr {
    pub id: NodeId,
    /// The bytes of the source that the whole node covers.
    pub span: Range<usize>,
    /// The bytes of its own token: the operator, or the name of the field or function.
    pub token: Range<usize>,
    pub kind: ExprKind,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ExprKind {
    Literal(Literal),
    Ident(String),
    /// `operand.field`, or `operand.?field`.
    Select {
        operand: Box<Expr>,
        field: String,
        optional: bool,
    },
    /// `has(operand.field)`.
    Has {
        operand: Box<Expr>,
        field: String,
    },
    /// `operand[key]`, or `operand[?key]`.
    Index {
        operand: Box<Expr>,
        key: Box<Expr>,
        optional: bool,
    },
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    Conditional {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    /// A function, a method, or any other operator under its CEL name: `_==_`, `_+_`, `!_`, `-_`, `@in`.
    Call {
        function: String,
        target: Option<Box<Expr>>,
        args: Vec<Expr>,
    },
    List(Vec<Item>),
    Map(Vec<(Expr, Item)>),
    /// `Object{…}`, `Object.spec{…}` or `JSONPatch{…}`. The node's token is the type's name.
    Object {
        type_name: String,
        fields: Vec<FieldInit>,
    },
    Loop(Box<Loop>),
    /// `target.optMap(variable, body)`, or `optFlatMap` when `flat`.
    OptMap {
        target: Box<Expr>,
        variable: String,
        body: Box<Expr>,
        flat: bool,
    },
    /// `cel.bind(variable, target, body)`. Only the check of Kyverno's policies makes one.
    Bind {
        target: Box<Expr>,
        variable: String,
        body: Box<Expr>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Literal {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    String(String),
    Bytes(Vec<u8>),
}

/// A list element or map value; `optional` when written with `?`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Item<T = Expr> {
    pub value: T,
    pub optional: bool,
}

/// A field of an initializer.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FieldInit {
    pub name: String,
    /// The bytes of the name.
    pub token: Range<usize>,
    pub item: Item,
}

/// A comprehension macro. With two variables, the first is the index or key.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Loop {
    pub kind: LoopKind,
    pub range: Expr,
    pub variable: String,
    pub second_variable: Option<String>,
    /// The middle argument of `map` and the `transform` macros.
    pub filter: Option<Expr>,
    /// The last argument: the predicate or the transform.
    pub body: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum LoopKind {
    All,
    Exists,
    ExistsOne,
    Filter,
    /// `map` and `transformList`.
    Map,
    TransformMap,
    TransformMapEntry,
    /// The body gives each element's key.
    SortBy,
}

impl Expr {
    /// The nodes directly below this one, in source order.
    pub(crate) fn children(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Literal(_) | ExprKind::Ident(_) => Vec::new(),
            ExprKind::Select { operand, .. } | ExprKind::Has { operand, .. } => vec![operand],
            ExprKind::Index { operand, key, .. } => vec![operand, key],
            ExprKind::And(left, right) | ExprKind::Or(left, right) => vec![left, right],
            ExprKind::Conditional { condition, then, otherwise } => vec![condition, then, otherwise],
            ExprKind::Call { target, args, .. } => target.as_deref().into_iter().chain(args).collect(),
            ExprKind::List(items) => items.iter().map(|item| &item.value).collect(),
            ExprKind::Map(entries) => entries.iter().flat_map(|(key, item)| [key, &item.value]).collect(),
            ExprKind::Object { fields, .. } => fields.iter().map(|field| &field.item.value).collect(),
            ExprKind::Loop(each) => [&each.range].into_iter().chain(&each.filter).chain([&each.body]).collect(),
            ExprKind::OptMap { target, body, .. } | ExprKind::Bind { target, body, .. } => vec![target, body],
        }
    }

    /// The same, to change them.
    #[cfg(feature = "kyverno")]
    pub(crate) fn children_mut(&mut self) -> Vec<&mut Expr> {
        match &mut self.kind {
            ExprKind::Literal(_) | ExprKind::Ident(_) => Vec::new(),
            ExprKind::Select { operand, .. } | ExprKind::Has { operand, .. } => vec![operand],
            ExprKind::Index { operand, key, .. } => vec![operand, key],
            ExprKind::And(left, right) | ExprKind::Or(left, right) => vec![left, right],
            ExprKind::Conditional { condition, then, otherwise } => vec![condition, then, otherwise],
            ExprKind::Call { target, args, .. } => target.as_deref_mut().into_iter().chain(args).collect(),
            ExprKind::List(items) => items.iter_mut().map(|item| &mut item.value).collect(),
            ExprKind::Map(entries) => entries.iter_mut().flat_map(|(key, item)| [key, &mut item.value]).collect(),
            ExprKind::Object { fields, .. } => fields.iter_mut().map(|field| &mut field.item.value).collect(),
            ExprKind::Loop(each) => {
                [&mut each.range].into_iter().chain(&mut each.filter).chain([&mut each.body]).collect()
            }
            ExprKind::OptMap { target, body, .. } | ExprKind::Bind { target, body, .. } => vec![target, body],
        }
    }

    /// The dotted name that this node spells, without any leading dot, if it is only names and selections.
    pub(crate) fn qualified_name(&self) -> Option<String> {
        match &self.kind {
            ExprKind::Ident(name) => Some(name.trim_start_matches('.').to_owned()),
            ExprKind::Select { operand, field, optional: false } => Some(operand.qualified_name()? + "." + field),
            _ => None,
        }
    }
}
