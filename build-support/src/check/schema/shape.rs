//! What the schema check knows of a value: the forms that it can take at run time.

use std::fmt;
use std::rc::Rc;

use celadmit_manifest::schema::{self, Object};

use crate::functions::Type;

/// A shape with more forms than this, nested ones included, is taken for anything. Variables that build on each other
/// could otherwise grow one without bound.
const MAX_WEIGHT: usize = 256;

/// A set of forms. It is empty for a value that never arrives, such as a field that the kind lacks.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Shape {
    forms: Vec<Form>,
    weight: usize,
}

/// One thing that a value can be.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Form {
    Any,
    /// A value with no parts: null, a number, text, a library's type.
    Scalar(Type),
    Constant(Constant),
    List(Shape),
    Map(Shape, Shape),
    Optional(Shape),
    Object(Object),
}

/// A value that is known for the kind being checked. These tell which branches the kind reaches.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Constant {
    Bool(bool),
    Int(i64),
    String(Rc<str>),
    Strings(Rc<[Rc<str>]>),
    /// A type as a value, by its name.
    Type(&'static str),
}

impl Shape {
    pub(super) fn never() -> Shape {
        Shape::default()
    }

    pub(crate) fn any() -> Shape {
        Form::Any.into()
    }

    pub(super) fn scalar(of: Type) -> Shape {
        Form::Scalar(of).into()
    }

    /// A bool, constant if its value is known.
    pub(super) fn bool(value: Option<bool>) -> Shape {
        value.map_or(Form::Scalar(Type::Bool), |value| Form::Constant(Constant::Bool(value))).into()
    }

    /// Objects reach a policy as plain JSON, so quantities, times and bytes are text.
    pub(crate) fn of_schema(of: &schema::Type) -> Shape {
        use schema::Type as Schema;
        match of {
            Schema::Bool => Shape::scalar(Type::Bool),
            Schema::Int => Shape::scalar(Type::Int),
            Schema::Double => Shape::scalar(Type::Double).or(Shape::scalar(Type::Int)),
            Schema::String | Schema::Bytes | Schema::Time | Schema::MicroTime | Schema::Quantity => {
                Shape::scalar(Type::String)
            }
            Schema::IntOrString => Shape::scalar(Type::Int).or(Shape::scalar(Type::String)),
            Schema::List(element) => Form::List(Shape::of_schema(element)).into(),
            Schema::Map(value) => Form::Map(Shape::scalar(Type::String), Shape::of_schema(value)).into(),
            Schema::Object(object) => Form::Object(object.clone()).into(),
            Schema::Nullable(value) => Shape::of_schema(value).or(Shape::scalar(Type::Null)),
            _ => Shape::any(),
        }
    }

    /// The shape of a static type, whose type parameters stand for what `parameter` gives.
    pub(super) fn of_static(of: &Type, parameter: &dyn Fn(u32) -> Shape) -> Shape {
        let part = |part| Shape::of_static(part, parameter);
        match of {
            Type::Dyn | Type::Object(_) | Type::Of(_) => Shape::any(),
            Type::Parameter(index) => parameter(*index),
            Type::List(element) => Form::List(part(element)).into(),
            Type::Map(key, value) => Form::Map(part(key), part(value)).into(),
            Type::Optional(value) => Form::Optional(part(value)).into(),
            scalar => Shape::scalar(scalar.clone()),
        }
    }

    /// What is either this or `other`.
    pub(super) fn or(mut self, other: Shape) -> Shape {
        for form in other.forms {
            if !self.forms.contains(&form) {
                self.forms.push(form);
            }
        }
        Shape::new(self.forms)
    }

    fn new(forms: Vec<Form>) -> Shape {
        let weight: usize = forms.iter().map(Form::weight).sum();
        if weight > MAX_WEIGHT { Shape::any() } else { Shape { forms, weight } }
    }

    /// Its forms, with each constant widened to its type. Null is left out: it is a reason for a guard, not a type
    /// that a policy is written for.
    pub(crate) fn forms(&self) -> impl Iterator<Item = Form> {
        self.forms.iter().filter(|form| **form != Form::Scalar(Type::Null)).map(Form::widened)
    }

    /// The same, with its constants forgotten.
    pub(super) fn widened(&self) -> Shape {
        self.forms.iter().map(|form| Shape::from(form.widened())).collect()
    }

    /// Whether there is no value to check.
    pub(crate) fn is_absent(&self) -> bool {
        self.forms().next().is_none()
    }

    pub(crate) fn is_list(&self) -> bool {
        !self.is_absent() && self.forms().all(|form| matches!(form, Form::List(_)))
    }

    pub(crate) fn is_optional(&self) -> bool {
        !self.is_absent() && self.forms().all(|form| matches!(form, Form::Optional(_)))
    }

    pub(super) fn may_be_null(&self) -> bool {
        self.forms.contains(&Form::Scalar(Type::Null))
    }

    /// Whether it can be of this scalar type.
    pub(crate) fn may_be(&self, scalar: &Type) -> bool {
        self.forms().any(|form| form == Form::Any || matches!(&form, Form::Scalar(own) if own == scalar))
    }

    pub(super) fn constant(&self) -> Option<&Constant> {
        match self.forms.as_slice() {
            [Form::Constant(constant)] => Some(constant),
            _ => None,
        }
    }

    pub(super) fn truth(&self) -> Option<bool> {
        match self.constant()? {
            Constant::Bool(value) => Some(*value),
            _ => None,
        }
    }

    pub(crate) fn text(&self) -> Option<&Rc<str>> {
        match self.constant()? {
            Constant::String(text) => Some(text),
            _ => None,
        }
    }

    /// What it holds, if it is an optional.
    pub(crate) fn unwrapped(&self) -> Shape {
        let held = |form: &Form| if let Form::Optional(value) = form { value.clone() } else { form.clone().into() };
        self.forms.iter().map(held).collect()
    }

    /// Whether a value of this shape can equal one of `other`, going by their types alone.
    pub(super) fn may_equal(&self, other: &Shape) -> bool {
        self.is_absent()
            || other.is_absent()
            || self.forms().any(|left| other.forms().any(|right| left.may_equal(&right)))
    }
}

impl Form {
    fn weight(&self) -> usize {
        match self {
            Form::List(part) | Form::Optional(part) => 1 + part.weight,
            Form::Map(key, value) => 1 + key.weight + value.weight,
            _ => 1,
        }
    }

    fn widened(&self) -> Form {
        match self {
            Form::Constant(Constant::Bool(_)) => Form::Scalar(Type::Bool),
            Form::Constant(Constant::Int(_)) => Form::Scalar(Type::Int),
            Form::Constant(Constant::String(_)) => Form::Scalar(Type::String),
            Form::Constant(Constant::Strings(_)) => Form::List(Shape::scalar(Type::String)),
            Form::Constant(Constant::Type(_)) => Form::Any,
            other => other.clone(),
        }
    }

    fn may_equal(&self, other: &Form) -> bool {
        let is_number = |of: &Type| matches!(of, Type::Int | Type::Uint | Type::Double);
        match (self, other) {
            (Form::Any, _) | (_, Form::Any) => true,
            (Form::Scalar(left), Form::Scalar(right)) => left == right || (is_number(left) && is_number(right)),
            (Form::List(left), Form::List(right)) | (Form::Optional(left), Form::Optional(right)) => {
                left.may_equal(right)
            }
            (Form::Map(_, left), Form::Map(_, right)) => left.may_equal(right),
            (Form::Map(..) | Form::Object(_), Form::Map(..) | Form::Object(_)) => true,
            _ => false,
        }
    }
}

impl From<Form> for Shape {
    fn from(form: Form) -> Shape {
        Shape::new(vec![form])
    }
}

/// The union.
impl FromIterator<Shape> for Shape {
    fn from_iter<I: IntoIterator<Item = Shape>>(shapes: I) -> Shape {
        shapes.into_iter().fold(Shape::never(), Shape::or)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names: Vec<_> = self.forms().map(|form| form.to_string()).collect();
        names.sort();
        names.dedup();
        if names.is_empty() { formatter.write_str("dyn") } else { formatter.write_str(&names.join(" or ")) }
    }
}

impl fmt::Display for Form {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Form::Any => formatter.write_str("dyn"),
            Form::Scalar(of) => of.fmt(formatter),
            Form::Constant(_) => self.widened().fmt(formatter),
            Form::List(element) => write!(formatter, "list({element})"),
            Form::Map(key, value) => write!(formatter, "map({key}, {value})"),
            Form::Optional(value) => write!(formatter, "optional({value})"),
            Form::Object(object) => formatter.write_str(short_name(object).unwrap_or("object")),
        }
    }
}

/// `PodSpec` for `core.v1.PodSpec`.
pub(super) fn short_name(object: &Object) -> Option<&'static str> {
    object.name()?.rsplit('.').next()
}
