//! The conditions that Rust evaluates, such as `when.sees`.
//!
//! Each is a type that implements [`BuiltIn`], and has a line in [`read`].

mod attention;
mod built_in;
mod data;
mod operand;
mod senses;
mod validity;

pub(crate) use self::attention::Attention;
pub(crate) use self::built_in::{BuiltIn, Npc, Outcome, Reading};
pub(crate) use self::operand::{Arguments, Mention, Operand};
pub(crate) use self::validity::Validity;
use crate::value::Problem;

/// The condition that `when.NAME` stands for.
pub(crate) fn read(name: &str, arguments: &mut Arguments<'_>) -> Result<Box<dyn BuiltIn>, Problem> {
    fn boxed<T: BuiltIn + 'static>(
        arguments: &mut Arguments<'_>,
    ) -> Result<Box<dyn BuiltIn>, Problem> {
        Ok(Box::new(T::read(arguments)?))
    }
    let read = match name {
        "near" => boxed::<senses::Near>(arguments),
        "touching" => boxed::<senses::Touching>(arguments),
        "sees" => boxed::<senses::Sees>(arguments),
        "unseen_for" => boxed::<senses::UnseenFor>(arguments),
        "attending" => boxed::<attention::Attending>(arguments),
        "is_in" => boxed::<senses::IsIn>(arguments),
        "health_below" => boxed::<data::HealthBelow>(arguments),
        "after" => boxed::<data::After>(arguments),
        "param" => boxed::<data::Param>(arguments),
        "below" => boxed::<data::Comparison<false>>(arguments),
        "above" => boxed::<data::Comparison<true>>(arguments),
        "staying" => boxed::<data::Staying>(arguments),
        _ => Err(Problem::new("there is no such condition")),
    };
    read.map_err(|problem| problem.about(&format!("when.{name}")))
}
