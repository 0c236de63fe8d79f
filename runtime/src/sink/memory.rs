//! Sinks that produce Arrow record batches.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use rayon::prelude::*;

use super::{TableSink, ValidatedChunk};
use crate::columnar::{
    AcceptedRows, ArrowTable, StringBuffer, StringStorage, build_schema, split_into_tables,
};
use crate::storage::Manifest;
use crate::{Contract, Rejection, Result};

/// One chunk's batch of each table, in the order of [`Contract::tables`], and its rejections.
pub(crate) struct ChunkBatches {
    batches: Vec<RecordBatch>,
    rejections: Vec<Rejection>,
}

/// Converts chunks to record batches.
#[derive(Clone)]
struct BatchEncoder<'a> {
    contract: &'a Contract,
    source_names: Arc<StringBuffer>,
    schemas: Vec<SchemaRef>,
}

impl<'a> BatchEncoder<'a> {
    fn new(contract: &'a Contract, source_names: Arc<StringBuffer>) -> Self {
        let schemas = contract.tables().iter().map(|layout| build_schema(&layout.columns)).collect();
        Self { contract, source_names, schemas }
    }

    fn encode_group(&self, chunks: Vec<ValidatedChunk>) -> Result<Vec<ChunkBatches>> {
        chunks.into_par_iter().map(|chunk| self.encode_chunk(chunk)).collect()
    }

    fn encode_chunk(&self, chunk: ValidatedChunk) -> Result<ChunkBatches> {
        let batches = match (chunk.rows, self.contract.tables()) {
            (AcceptedRows::Dense(rows), [table]) => {
                let source_name = self.source_names.get(rows.source_index as usize);
                vec![rows.to_batch(&table.columns, &self.schemas[0], source_name)?]
            }
            (rows, _) => {
                let rows = rows.into_sparse(self.contract, StringStorage::Shared);
                let tables = split_into_tables(self.contract, rows, &self.source_names);
                let batches =
                    tables.into_iter().zip(&self.schemas).map(|(table, schema)| table.into_batch(schema));
                batches.collect::<Result<_, _>>()?
            }
        };
        Ok(ChunkBatches {
            batches,
            rejections: chunk.rejected.into_iter().map(|record| record.rejection).collect(),
        })
    }
}

/// Passes each chunk's batches and rejections to a callback, so that memory stays bounded.
pub(crate) struct StreamSink<'a, F> {
    encoder: BatchEncoder<'a>,
    callback: F,
}

impl<'a, F> StreamSink<'a, F>
where
    F: FnMut(Vec<RecordBatch>, Vec<Rejection>) -> Result<()> + Send,
{
    /// `callback` receives one batch for each of [`Contract::tables`].
    pub fn new(contract: &'a Contract, source_names: Arc<StringBuffer>, callback: F) -> Self {
        Self { encoder: BatchEncoder::new(contract, source_names), callback }
    }
}

impl<'a, F> TableSink for StreamSink<'a, F>
where
    F: FnMut(Vec<RecordBatch>, Vec<Rejection>) -> Result<()> + Send,
{
    type Encoded = Vec<ChunkBatches>;
    type Output = Manifest;

    fn create_encoder(&self) -> impl Fn(Vec<ValidatedChunk>) -> Result<Self::Encoded> + use<'a, F> {
        let encoder = self.encoder.clone();
        move |chunks| encoder.encode_group(chunks)
    }

    fn write_group(&mut self, group: Self::Encoded) -> Result<()> {
        for chunk in group {
            (self.callback)(chunk.batches, chunk.rejections)?;
        }
        Ok(())
    }

    fn finish(self, manifest: Manifest) -> Result<Manifest> {
        Ok(manifest)
    }
}

/// The Arrow tables and rejections of a run.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct AdmittedTables {
    /// In the order of [`Contract::tables`], so the main table is first.
    pub tables: Vec<ArrowTable>,
    /// The rejected records, in input order.
    pub rejections: Vec<Rejection>,
    /// The manifest that publishing would write, without its list of files.
    pub manifest: Manifest,
}

/// Keeps every table and rejection in memory.
pub(crate) struct MemorySink<'a> {
    encoder: BatchEncoder<'a>,
    /// The batches of each table.
    batches: Vec<Vec<RecordBatch>>,
    rejections: Vec<Rejection>,
}

impl<'a> MemorySink<'a> {
    pub fn new(contract: &'a Contract, source_names: Arc<StringBuffer>) -> Self {
        Self {
            encoder: BatchEncoder::new(contract, source_names),
            batches: vec![Vec::new(); contract.tables().len()],
            rejections: Vec::new(),
        }
    }
}

impl<'a> TableSink for MemorySink<'a> {
    type Encoded = Vec<ChunkBatches>;
    type Output = AdmittedTables;

    fn create_encoder(&self) -> impl Fn(Vec<ValidatedChunk>) -> Result<Self::Encoded> + use<'a> {
        let encoder = self.encoder.clone();
        move |chunks| encoder.encode_group(chunks)
    }

    fn write_group(&mut self, group: Self::Encoded) -> Result<()> {
        for chunk in group {
            for (table_batches, batch) in self.batches.iter_mut().zip(chunk.batches) {
                table_batches.push(batch);
            }
            self.rejections.extend(chunk.rejections);
        }
        Ok(())
    }

    fn finish(self, manifest: Manifest) -> Result<AdmittedTables> {
        let tables = self.encoder.schemas.into_iter().zip(self.batches);
        Ok(AdmittedTables {
            tables: tables.map(|(schema, batches)| ArrowTable::new(schema, batches)).collect(),
            rejections: self.rejections,
            manifest,
        })
    }
}
