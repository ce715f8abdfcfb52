//! The few tables of TensorFlow Lite's schema that are needed. Fields go by their numbers in `schema.fbs`.

use super::{Unfit, check, support};
use planus::errors::ErrorKind;
use planus::{SliceWithStartOffset, TableRead, Vector, VectorRead};

/// Google's largest has a quarter as many tensors.
const MAX_TABLES: usize = 4096;
const MAX_LIST: usize = 8;
const MAX_NUMBERS: usize = 1 << 23;

const FLOAT32: i8 = 0;
const FLOAT16: i8 = 1;
const INT32: i8 = 2;

const BAD_OFFSET: Unfit = Unfit::Damaged("an offset leads nowhere");

pub struct File<'a> {
    pub tensors: Vec<Tensor<'a>>,
    pub operators: Vec<Operator<'a>>,
    pub inputs: Vec<usize>,
    pub outputs: Vec<usize>,
}

pub struct Tensor<'a> {
    pub shape: Vec<usize>,
    kind: i8,
    /// Empty unless it is a constant.
    pub data: &'a [u8],
    sparsity: Option<Table<'a>>,
}

pub struct Operator<'a> {
    pub code: i32,
    pub custom_name: &'a str,
    pub inputs: Vec<usize>,
    pub output: usize,
    options: Option<Table<'a>>,
    pub custom_options: &'a [u8],
}

#[derive(Clone, Copy)]
struct Table<'a>(planus::table_reader::Table<'a>);

impl<'a> TableRead<'a> for Table<'a> {
    fn from_buffer(buffer: SliceWithStartOffset<'a>, offset: usize) -> Result<Self, ErrorKind> {
        planus::table_reader::Table::from_buffer(buffer, offset).map(Self)
    }
}

struct Tables<'a>(Vec<Table<'a>>);

impl<'a> TableRead<'a> for Tables<'a> {
    fn from_buffer(buffer: SliceWithStartOffset<'a>, offset: usize) -> Result<Self, ErrorKind> {
        let count = Vector::<u32>::from_buffer(buffer, offset)?.len().min(MAX_TABLES + 1);
        let first = offset + <u32 as TableRead>::from_buffer(buffer, offset)? as usize + 4;
        (0..count).map(|index| Table::from_buffer(buffer, first + 4 * index)).collect::<Result<_, _>>().map(Self)
    }
}

impl<'a> Table<'a> {
    fn optional<T: TableRead<'a>>(self, field: usize) -> Result<Option<T>, Unfit> {
        self.0.access(field, "", "").map_err(|_| BAD_OFFSET)
    }

    fn get<T: TableRead<'a> + Default>(self, field: usize) -> Result<T, Unfit> {
        Ok(self.optional(field)?.unwrap_or_default())
    }

    fn tables(self, field: usize) -> Result<Vec<Self>, Unfit> {
        let tables = self.optional(field)?.map_or_default(|Tables(tables)| tables);
        if tables.len() > MAX_TABLES { Err(Unfit::TooLarge) } else { Ok(tables) }
    }

    /// An input that is left out is written as -1, and ends the list.
    fn list<T: VectorRead<'a> + TryInto<usize>>(self, field: usize, most: usize) -> Result<Vec<usize>, Unfit> {
        let Some(vector) = self.optional::<Vector<T>>(field)? else { return Ok(Vec::new()) };
        check(vector.len() <= most, "a list is too long")?;
        Ok(vector.iter().map_while(|number| number.try_into().ok()).collect())
    }

    fn tensors(self, field: usize, count: usize) -> Result<Vec<usize>, Unfit> {
        let tensors = self.list::<i32>(field, MAX_LIST)?;
        check(tensors.iter().all(|tensor| *tensor < count), "a tensor is missing")?;
        Ok(tensors)
    }

    /// A union of three widths of number, whose tag is in `field`.
    fn sparse_indices(self, field: usize) -> Result<Vec<usize>, Unfit> {
        let table: Self = self.optional(field + 1)?.ok_or(BAD_OFFSET)?;
        match self.get::<u8>(field)? {
            1 => table.list::<i32>(0, MAX_NUMBERS),
            2 => table.list::<u16>(0, MAX_NUMBERS),
            _ => Ok(table.get::<&[u8]>(0)?.iter().take(MAX_NUMBERS).map(|index| usize::from(*index)).collect()),
        }
    }
}

impl<'a> File<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, Unfit> {
        if bytes.get(4..8) != Some(b"TFL3") {
            return Err(Unfit::NotTflite);
        }
        let whole = SliceWithStartOffset { buffer: bytes, offset_from_start: 0 };
        let model = Table::from_buffer(whole, 0).map_err(|_| BAD_OFFSET)?;
        let (codes, buffers) = (model.tables(1)?, model.tables(4)?);
        let graph = *model.tables(2)?.first().ok_or(Unfit::Damaged("it has no graph"))?;
        let (mut tensors, mut operators) = (Vec::new(), Vec::new());
        for table in graph.tables(0)? {
            let shape = table.list::<i32>(0, MAX_LIST)?;
            check(!shape.contains(&0), "a tensor is empty")?;
            if shape.iter().fold(1, |count: usize, side| count.saturating_mul(*side)) > MAX_NUMBERS {
                return Err(Unfit::TooLarge);
            }
            let buffer = buffers.get(table.get::<u32>(2)? as usize).ok_or(Unfit::Damaged("a buffer is missing"))?;
            tensors.push(Tensor { shape, kind: table.get(1)?, data: buffer.get(0)?, sparsity: table.optional(6)? });
        }
        for table in graph.tables(3)? {
            let code = codes.get(table.get::<u32>(0)? as usize).ok_or(Unfit::Damaged("an operator is missing"))?;
            let [output] = table.tensors(2, tensors.len())?[..] else {
                return Err(Unfit::Unsupported("an operator with several outputs".into()));
            };
            operators.push(Operator {
                // Older files have only the narrow field.
                code: code.get::<i32>(3)?.max(code.get::<i8>(0)?.into()),
                custom_name: code.get(1)?,
                inputs: table.tensors(1, tensors.len())?,
                output,
                options: table.optional(4)?,
                custom_options: table.get(5)?,
            });
        }
        let (inputs, outputs) = (graph.tensors(1, tensors.len())?, graph.tensors(2, tensors.len())?);
        Ok(Self { tensors, operators, inputs, outputs })
    }
}

impl Operator<'_> {
    /// A field of its options that is one byte: an enum or a flag.
    pub fn choice(&self, field: usize) -> Result<i8, Unfit> {
        self.options.map_or(Ok(0), |options| options.get(field))
    }

    pub fn number(&self, field: usize, default: i32) -> Result<i32, Unfit> {
        Ok(self.options.map_or(Ok(None), |options| options.optional(field))?.unwrap_or(default))
    }
}

impl Tensor<'_> {
    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn is_float32(&self) -> bool {
        self.kind == FLOAT32
    }

    pub fn integers(&self) -> Result<Vec<i32>, Unfit> {
        let is_whole = self.kind == INT32 && self.data.len() == 4 * self.count() && self.count() <= 2 * MAX_LIST;
        check(is_whole, "a list of integers is not one")?;
        Ok(self.data.as_chunks().0.iter().map(|bytes| i32::from_le_bytes(*bytes)).collect())
    }

    pub fn floats(&self) -> Result<Vec<f32>, Unfit> {
        check(self.data.len() <= 4 * self.count(), "weights do not fit their shape")?;
        let mut floats: Vec<_> = match self.kind {
            FLOAT32 => self.data.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect(),
            FLOAT16 => self.data.as_chunks().0.iter().map(|bytes| half::f16::from_le_bytes(*bytes).into()).collect(),
            _ => return Err(Unfit::Unsupported("quantised weights".into())),
        };
        if let Some(sparsity) = self.sparsity {
            floats = self.spread(sparsity, &floats)?;
        }
        check(floats.len() == self.count(), "weights do not fit their shape")?;
        check(floats.iter().all(|weight| weight.is_finite()), "a weight is not a number")?;
        Ok(floats)
    }

    /// Puts back the zeros of a tensor whose last axis is stored as compressed rows.
    fn spread(&self, sparsity: Table, stored: &[f32]) -> Result<Vec<f32>, Unfit> {
        let axes = sparsity.tables(2)?;
        let formats = axes.iter().map(|axis| axis.get(0)).collect::<Result<Vec<i8>, _>>()?;
        let is_by_rows = formats == [0, 0, 0, 1] && sparsity.list::<i32>(0, MAX_LIST)? == [0, 1, 2, 3];
        support(is_by_rows && self.shape.len() == 4, "weights that are sparse in blocks")?;
        let (starts, columns) = (axes[3].sparse_indices(2)?, axes[3].sparse_indices(4)?);
        let (mut dense, width) = (vec![0.0; self.count()], self.shape[3]);
        let is_sound = starts.len() == dense.len() / width + 1
            && starts.is_sorted()
            && starts.last() == Some(&stored.len())
            && columns.len() == stored.len()
            && columns.iter().all(|column| *column < width);
        check(is_sound, "sparse weights do not fit their shape")?;
        for (row, [start, end]) in dense.chunks_mut(width).zip(starts.array_windows()) {
            for index in *start..*end {
                row[columns[index]] = stored[index];
            }
        }
        Ok(dense)
    }
}
