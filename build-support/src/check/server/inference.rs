//! Type inference: which types fit together, and what that implies for the types still unknown.
//!
//! The order of the two sides and of the attempts shows in the result, as it does in the API server.

use std::mem::discriminant;

use crate::functions::Type;

/// What each `Type::Parameter` of one expression is known to be.
#[derive(Default)]
pub(super) struct Inference {
    bindings: Vec<Option<Type>>,
    /// What the current attempt overwrote, to be put back if it fails.
    undo: Vec<(u32, Option<Type>)>,
}

impl Inference {
    /// A new unknown type.
    pub(super) fn fresh(&mut self) -> Type {
        let index = self.bindings.len() as u32;
        self.bindings.push(None);
        Type::Parameter(index)
    }

    /// Whether the two fit. Only if they do is anything learnt.
    pub(super) fn unify(&mut self, left: &Type, right: &Type) -> bool {
        self.attempt([(left, right)])
    }

    /// The result of a call, if `args` fit the signature. Its type parameters stand for new unknowns.
    pub(super) fn apply(&mut self, params: &[Type], result: &Type, args: &[Type]) -> Option<Type> {
        if params.len() != args.len() {
            return None;
        }
        let mut unknowns = Vec::new();
        let params: Vec<_> = params.iter().map(|param| self.instantiate(param, &mut unknowns)).collect();
        let result = self.instantiate(result, &mut unknowns);
        self.attempt(args.iter().zip(&params)).then(|| self.resolve(&result))
    }

    /// The type of a literal's elements, once `next` is among them.
    pub(super) fn join(&mut self, so_far: Option<Type>, next: Type) -> Type {
        match so_far {
            None => next,
            Some(so_far) if self.unify(&so_far, &next) => more_general(&so_far, &next).clone(),
            Some(_) => Type::Dyn,
        }
    }

    /// `ty` with what is known so far filled in.
    pub(super) fn resolve(&self, ty: &Type) -> Type {
        match self.binding(ty) {
            Some(bound) => self.resolve(bound),
            None => ty.map_parts(|part| self.resolve(part)),
        }
    }

    /// `ty` with what is known filled in, and `dyn` for the rest.
    pub(super) fn conclude(&self, ty: &Type) -> Type {
        match (self.binding(ty), ty) {
            (Some(bound), _) => self.conclude(bound),
            (None, Type::Parameter(_)) => Type::Dyn,
            (None, _) => ty.map_parts(|part| self.conclude(part)),
        }
    }

    /// Whether `ty`, written out, names more than `limit` types.
    pub(super) fn is_larger_than(&self, ty: &Type, limit: usize) -> bool {
        self.walk(ty).nth(limit).is_some()
    }

    /// `ty`, its parts, and what each is bound to.
    fn walk<'a>(&'a self, ty: &'a Type) -> impl Iterator<Item = &'a Type> {
        let mut pending = vec![ty];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.parts().chain(self.binding(next)));
            Some(next)
        })
    }

    fn binding(&self, ty: &Type) -> Option<&Type> {
        let Type::Parameter(index) = ty else { return None };
        self.bindings.get(*index as usize)?.as_ref()
    }

    fn instantiate(&mut self, ty: &Type, unknowns: &mut Vec<(u32, Type)>) -> Type {
        let Type::Parameter(letter) = ty else { return ty.map_parts(|part| self.instantiate(part, unknowns)) };
        if let Some((_, unknown)) = unknowns.iter().find(|known| known.0 == *letter) {
            return unknown.clone();
        }
        let unknown = self.fresh();
        unknowns.push((*letter, unknown.clone()));
        unknown
    }

    fn attempt<'a>(&mut self, pairs: impl IntoIterator<Item = (&'a Type, &'a Type)>) -> bool {
        let fits = pairs.into_iter().all(|(left, right)| self.fits(left, right));
        while let Some((index, earlier)) = self.undo.pop() {
            if !fits && let Some(slot) = self.bindings.get_mut(index as usize) {
                *slot = earlier;
            }
        }
        fits
    }

    fn fits(&mut self, left: &Type, right: &Type) -> bool {
        match (left, right) {
            _ if left == right => true,
            (Type::Parameter(first), Type::Parameter(second)) if self.binding(right).is_none() => {
                self.admits(*second, left) || self.admits(*first, right)
            }
            (other, Type::Parameter(index)) | (Type::Parameter(index), other) => self.admits(*index, other),
            (Type::Dyn, _) | (_, Type::Dyn) | (Type::Of(_), Type::Of(_)) => true,
            (Type::Null, other) | (other, Type::Null) => matches!(
                other,
                Type::Timestamp
                    | Type::Duration
                    | Type::Optional(_)
                    | Type::Opaque { .. }
                    | Type::Object(_)
                    | Type::Custom(_)
            ),
            (Type::List(_), Type::List(_))
            | (Type::Map(..), Type::Map(..))
            | (Type::Optional(_), Type::Optional(_)) => {
                left.parts().zip(right.parts()).all(|(left, right)| self.fits(left, right))
            }
            _ => false,
        }
    }

    /// Whether an unknown can be `ty`. One that is already bound widens to the more general of the two.
    fn admits(&mut self, index: u32, ty: &Type) -> bool {
        let Some(bound) = self.binding(&Type::Parameter(index)).cloned() else { return self.bind(index, ty) };
        let fits = self.fits(ty, &bound);
        if fits {
            self.bind(index, more_general(ty, &bound));
        }
        fits
    }

    /// Binds an unknown, unless that would make a type contain itself.
    fn bind(&mut self, index: u32, ty: &Type) -> bool {
        let finite = self.walk(ty).all(|part| *part != Type::Parameter(index));
        if finite && let Some(slot) = self.bindings.get_mut(index as usize) {
            self.undo.push((index, slot.replace(ty.clone())));
        }
        finite
    }
}

fn more_general<'a>(left: &'a Type, right: &'a Type) -> &'a Type {
    if covers(left, right) { left } else { right }
}

/// Whether `general` says no more than `specific` does.
fn covers(general: &Type, specific: &Type) -> bool {
    match general {
        Type::Dyn | Type::Parameter(_) => true,
        Type::Of(_) => matches!(specific, Type::Of(_)),
        Type::List(_) | Type::Map(..) | Type::Optional(_) => {
            discriminant(general) == discriminant(specific)
                && general.parts().zip(specific.parts()).all(|(left, right)| covers(left, right))
        }
        _ => general == specific,
    }
}
