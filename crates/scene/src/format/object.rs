//! Reading structs more strictly than a plain derive does.
//!
//! A derive also fills the fields in order from a list, so `"material": [0.5, 0.2]` would pass unnoticed. And it takes
//! `null` for an absent key, so a NaN that JavaScript wrote as `null` would quietly become the default.

use serde::de::{DeserializeSeed, Deserializer, MapAccess, Visitor};

/// Makes structs readable from objects only, and without `null`. Each derives `Deserialize` with `remote = "Self"`.
macro_rules! objects {
    ($($name:ty: $what:literal),* $(,)?) => {$(
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                struct Members;
                impl<'de> serde::de::Visitor<'de> for Members {
                    type Value = $name;
                    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                        f.write_str($what)
                    }
                    fn visit_map<A: serde::de::MapAccess<'de>>(self, members: A) -> Result<$name, A::Error> {
                        let members = $crate::format::Present(members);
                        <$name>::deserialize(serde::de::value::MapAccessDeserializer::new(members))
                    }
                }
                deserializer.deserialize_map(Members)
            }
        }

        impl<'de> $crate::format::Described for $name {
            fn description() -> std::borrow::Cow<'static, str> {
                $what.into()
            }
        }
    )*};
}
pub(crate) use objects;

/// Reads every optional member that is written as if it were required.
pub(crate) struct Present<T>(pub(crate) T);

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Present<A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, A::Error> {
        self.0.next_key_seed(seed)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.0.next_value_seed(Present(seed))
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Present<S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        self.0.deserialize(Present(deserializer))
    }
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Present<D> {
    type Error = D::Error;

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        visitor.visit_some(self.0)
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct seq
        tuple tuple_struct map struct enum identifier ignored_any
    }
}
