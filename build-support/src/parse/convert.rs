//! Turns the `cel` crate's tree into ours: constructs for operators and macros, and a span for each node.

use std::ops::Range;

use cel::common::ast::{self as source, EntryExpr, IdedEntryExpr, IdedExpr, LiteralValue, SourceInfo};

use super::ast::{Expr, ExprKind, FieldInit, Item, Literal, NodeId};
use super::layout::Layout;
use super::{ExprError, MAX_DEPTH, macros, too_deep};

const RELATIONS: &[&str] = &["_==_", "_!=_", "_<_", "_<=_", "_>_", "_>=_", "@in"];
const ARITHMETIC: &[&str] = &["_+_", "_-_", "_*_", "_/_", "_%_"];

/// Of how many comparisons, and how many arithmetic operators, a node lies within the right operand.
///
/// cel-go limits the depth of each grammar rule, and such an operand enters its operator's rule once more.
#[derive(Clone, Copy, Default)]
struct RightOperands {
    relations: usize,
    arithmetic: usize,
}

pub(super) fn convert(root: IdedExpr, offsets: &SourceInfo, layout: &Layout) -> Result<Expr, ExprError> {
    Converter { offsets, layout, next_id: 0 }.node(root, RightOperands::default())
}

struct Converter<'a> {
    offsets: &'a SourceInfo,
    layout: &'a Layout,
    next_id: NodeId,
}

impl Converter<'_> {
    fn node(&mut self, node: IdedExpr, within: RightOperands) -> Result<Expr, ExprError> {
        let (first, last) = self.offsets.offset_for(node.id).unwrap_or_default();
        let given = first as usize..last as usize + 1;
        if self.layout.depth(given.start) + within.relations.max(within.arithmetic) >= MAX_DEPTH {
            return Err(too_deep(&given));
        }
        let (kind, token) = match node.expr {
            source::Expr::Literal(value) => self.literal(value, given.clone()),
            source::Expr::Ident(name) => (ExprKind::Ident(name), given.clone()),
            source::Expr::Select(select) => self.select(*select.operand, select.field, false, &given, within)?,
            source::Expr::Call(call) => self.call(call, &given, within)?,
            source::Expr::List(list) => (self.list(list, within)?, given.clone()),
            source::Expr::Map(map) => (self.map(map.entries, within)?, given.clone()),
            source::Expr::Struct(message) => self.initializer(message, &given, within)?,
            source::Expr::Comprehension(_) | source::Expr::Unspecified => {
                return Err(ExprError::new(&given, "this is not an expression"));
            }
        };
        self.next_id += 1;
        let mut expr = Expr { id: self.next_id, span: given.clone(), token, kind };
        let parts = expr.children().into_iter().map(|child| &child.span).chain([&expr.token]);
        let hull = parts.fold(given.clone(), |hull, part| hull.start.min(part.start)..hull.end.max(part.end));
        expr.span = self.layout.balance(hull, given.start);
        Ok(expr)
    }

    fn literal(&self, value: LiteralValue, mut token: Range<usize>) -> (ExprKind, Range<usize>) {
        let literal = match value {
            LiteralValue::Null => Literal::Null,
            LiteralValue::Boolean(value) => Literal::Bool(value.into_inner()),
            LiteralValue::Int(value) => Literal::Int(value.into_inner()),
            LiteralValue::UInt(value) => Literal::Uint(value.into_inner()),
            LiteralValue::Double(value) => Literal::Double(value.into_inner()),
            LiteralValue::String(value) => Literal::String(value.into_inner()),
            LiteralValue::Bytes(value) => Literal::Bytes(value.into_inner()),
        };
        if matches!(literal, Literal::Int(..0)) || matches!(literal, Literal::Double(x) if x.is_sign_negative()) {
            token.start = self.layout.name_before(token.start, "-").start;
        }
        (ExprKind::Literal(literal), token)
    }

    fn select(
        &mut self,
        operand: IdedExpr,
        field: String,
        optional: bool,
        dot: &Range<usize>,
        within: RightOperands,
    ) -> Result<(ExprKind, Range<usize>), ExprError> {
        let token = self.layout.name_after(dot.start, &field);
        Ok((ExprKind::Select { operand: Box::new(self.node(operand, within)?), field, optional }, token))
    }

    /// `given` is the operator, or the opening parenthesis of a named function.
    fn call(
        &mut self,
        call: source::CallExpr,
        given: &Range<usize>,
        within: RightOperands,
    ) -> Result<(ExprKind, Range<usize>), ExprError> {
        let source::CallExpr { func_name: function, target, mut args } = call;
        if let ("_?._", [operand, field]) = (function.as_str(), args.as_mut_slice())
            && let source::Expr::Literal(LiteralValue::String(field)) = &field.expr
        {
            return self.select(std::mem::take(operand), field.inner().to_owned(), true, given, within);
        }
        let target = target.map(|target| self.node(*target, within)).transpose()?;
        let right = RightOperands {
            relations: within.relations + usize::from(RELATIONS.contains(&function.as_str())),
            arithmetic: within.arithmetic + usize::from(ARITHMETIC.contains(&function.as_str())),
        };
        let mut operands = Vec::with_capacity(args.len());
        for argument in args {
            operands.push(self.node(argument, if operands.is_empty() { within } else { right })?);
        }
        if function.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.')) {
            let token = self.layout.name_before(given.start, &function);
            return Ok((macros::recognise(function, target, operands)?, token));
        }
        Ok((operator(function, operands), given.clone()))
    }

    fn list(&mut self, list: source::ListExpr, within: RightOperands) -> Result<ExprKind, ExprError> {
        let mut items = Vec::with_capacity(list.elements.len());
        for element in list.elements {
            let optional = list.optional_indices.binary_search(&items.len()).is_ok();
            items.push(Item { value: self.node(element, within)?, optional });
        }
        Ok(ExprKind::List(items))
    }

    /// `given` is the opening brace.
    fn initializer(
        &mut self,
        message: source::StructExpr,
        given: &Range<usize>,
        within: RightOperands,
    ) -> Result<(ExprKind, Range<usize>), ExprError> {
        let type_name = message.type_name.trim_start_matches('.').to_owned();
        if type_name != "JSONPatch" && type_name.split('.').next() != Some("Object") {
            let span = self.layout.balance(given.clone(), given.start);
            return Err(ExprError::new(&span, format!("cannot build a message of type `{}`", message.type_name)).help(
                "write a plain value, or a map with quoted keys; in a mutation, a type is named by its path, as \
                 `Object.metadata` is",
            ));
        }
        let mut fields = Vec::with_capacity(message.entries.len());
        for entry in message.entries {
            if let EntryExpr::StructField(field) = entry.expr {
                let (colon, _) = self.offsets.offset_for(entry.id).unwrap_or_default();
                let token = self.layout.name_before(colon as usize, &field.field);
                let item = Item { value: self.node(field.value, within)?, optional: field.optional };
                fields.push(FieldInit { name: field.field, token, item });
            }
        }
        let token = self.layout.dotted_name_before(given.start, &type_name);
        Ok((ExprKind::Object { type_name, fields }, token))
    }

    fn map(&mut self, entries: Vec<IdedEntryExpr>, within: RightOperands) -> Result<ExprKind, ExprError> {
        let mut pairs = Vec::with_capacity(entries.len());
        for entry in entries {
            // The other kind of entry occurs only in message literals.
            if let EntryExpr::MapEntry(entry) = entry.expr {
                let key = self.node(entry.key, within)?;
                pairs.push((key, Item { value: self.node(entry.value, within)?, optional: entry.optional }));
            }
        }
        Ok(ExprKind::Map(pairs))
    }
}

fn operator(function: String, operands: Vec<Expr>) -> ExprKind {
    let operands = match <[Expr; 3]>::try_from(operands) {
        Ok(three) => {
            let [condition, then, otherwise] = three.map(Box::new);
            return ExprKind::Conditional { condition, then, otherwise };
        }
        Err(operands) => operands,
    };
    match (function.as_str(), <[Expr; 2]>::try_from(operands)) {
        ("_&&_", Ok([left, right])) => ExprKind::And(Box::new(left), Box::new(right)),
        ("_||_", Ok([left, right])) => ExprKind::Or(Box::new(left), Box::new(right)),
        (name @ ("_[_]" | "_[?_]"), Ok([operand, key])) => {
            ExprKind::Index { operand: Box::new(operand), key: Box::new(key), optional: name == "_[?_]" }
        }
        (_, Ok(two)) => ExprKind::Call { function, target: None, args: two.into() },
        (_, Err(args)) => ExprKind::Call { function, target: None, args },
    }
}
