/// A type of number, as binary files store it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the variants are named after Rust's types")]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

/// Evaluates `$body` with `$t` standing for the Rust type of `$scalar`.
macro_rules! with_type {
    ($scalar:expr, $t:ident => $body:expr) => {
        with_type!(@ $scalar, $t, $body, I8 i8, U8 u8, I16 i16, U16 u16, I32 i32, U32 u32, I64 i64, U64 u64, F32 f32, F64 f64)
    };
    (@ $scalar:expr, $t:ident, $body:expr, $($variant:ident $type:ty),*) => {
        match $scalar {
            $(Scalar::$variant => {
                type $t = $type;
                $body
            })*
        }
    };
}

impl Scalar {
    /// The type with NumPy's kind letter (`i`, `u` or `f`, in either case) and that many bytes.
    pub(crate) fn from_kind(kind: u8, size: usize) -> Option<Self> {
        let types: &[Self] = match kind.to_ascii_lowercase() {
            b'i' => &[Self::I8, Self::I16, Self::I32, Self::I64],
            b'u' => &[Self::U8, Self::U16, Self::U32, Self::U64],
            b'f' => &[Self::F32, Self::F64],
            _ => &[],
        };
        types.iter().copied().find(|scalar| scalar.size() == size)
    }

    /// The type that NumPy calls `code` after the byte order, such as `f8`. A boolean is a byte.
    pub fn from_code(code: &str) -> Option<Self> {
        match *code.as_bytes() {
            [b'b', b'1'] => Some(Self::U8),
            [kind @ b'a'..=b'z', size @ b'1'..=b'8'] => Self::from_kind(kind, (size - b'0').into()),
            _ => None,
        }
    }

    /// NumPy's name for it in little-endian order, such as `<f8`.
    pub fn code(self) -> String {
        let kind = [b'i', b'u', b'f'].into_iter().find(|&kind| Self::from_kind(kind, self.size()) == Some(self));
        format!("<{}{}", char::from(kind.expect("every type has a kind")), self.size())
    }

    /// Its size in bytes.
    #[inline]
    pub fn size(self) -> usize {
        with_type!(self, T => size_of::<T>())
    }

    /// Whether it holds fractions.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// The little-endian value at the start of `bytes`.
    #[inline]
    #[expect(clippy::unnecessary_cast, reason = "one cast serves every type")]
    pub(crate) fn get(self, bytes: &[u8]) -> f64 {
        with_type!(self, T => T::from_le_bytes(*bytes.first_chunk().expect("a whole value")) as f64)
    }

    /// Decodes the value at the start of each source into its target, choosing the type only once.
    #[inline]
    #[expect(clippy::unnecessary_cast, reason = "one cast serves every type")]
    pub(crate) fn get_each<'a>(self, pairs: impl Iterator<Item = (&'a [u8], &'a mut f64)>) {
        with_type!(self, T => pairs.for_each(|(from, to)| *to = T::from_le_bytes(*from.first_chunk().expect("a whole value")) as f64))
    }

    /// Copies the value at the start of each source to the start of its target, choosing the type only once.
    #[inline]
    pub(crate) fn copy_each<'a>(self, pairs: impl Iterator<Item = (&'a [u8], &'a mut [u8])>) {
        with_type!(self, T => pairs.for_each(|(from, to)| to[..size_of::<T>()].copy_from_slice(&from[..size_of::<T>()])))
    }

    /// Stores `value` at the start of `bytes`, little-endian. Integers saturate, and take NaN as 0.
    #[inline]
    pub(crate) fn put(self, value: f64, bytes: &mut [u8]) {
        with_type!(self, T => bytes[..size_of::<T>()].copy_from_slice(&(value as T).to_le_bytes()))
    }

    /// Stores the value at the start of `from` as a `target` at the start of `to`, bit for bit if the types agree.
    #[inline]
    pub(crate) fn convert(self, from: &[u8], target: Self, to: &mut [u8]) {
        if self == target {
            with_type!(self, T => to[..size_of::<T>()].copy_from_slice(&from[..size_of::<T>()]));
        } else {
            target.put(self.get(from), to);
        }
    }
}
