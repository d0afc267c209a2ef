// Follows the end of one job's stream, fetching only new bytes.

import { buildQuery, sendRequest } from "/api.js";

const CHUNK_BYTES = 1 << 16;
const MAX_CHARACTERS = 1 << 18;

let stream = {};
let lastRead = Promise.resolve();

async function fetchChunk(id, file, offset) {
  const path = `/jobs/${id}/output${buildQuery({ file, offset, bytes: CHUNK_BYTES })}`;
  const response = await sendRequest("GET", path);
  return {
    attempt: response.headers.get("Kuntur-Attempt"),
    offset: Number(response.headers.get("Kuntur-Offset")),
    note: decodeURIComponent(response.headers.get("Kuntur-Note") ?? ""),
    bytes: await response.arrayBuffer(),
  };
}

async function readNewText(id, file) {
  const key = `${id} ${file}`;
  let chunk = stream.key === key ? await fetchChunk(id, file, stream.endOffset) : undefined;
  const isContiguous =
    chunk &&
    chunk.attempt === stream.attempt &&
    chunk.offset === stream.endOffset &&
    chunk.bytes.byteLength < CHUNK_BYTES;
  if (!isContiguous) {
    chunk = await fetchChunk(id, file, -1);
    const isTruncated = chunk.offset > 0 || chunk.attempt.endsWith("(its end)");
    stream = { key, attempt: chunk.attempt, isTruncated, text: "", decoder: new TextDecoder() };
  }
  const text = stream.text + stream.decoder.decode(chunk.bytes, { stream: true });
  stream.text = text.slice(-MAX_CHARACTERS);
  stream.isTruncated ||= text.length > MAX_CHARACTERS;
  stream.endOffset = chunk.offset + chunk.bytes.byteLength;
  return { text: stream.text, isTruncated: stream.isTruncated, note: chunk.note };
}

/** Reads are serialized, since two at once would both append the same chunk. */
export function followOutput(id, file) {
  lastRead = lastRead.catch(() => {}).then(() => readNewText(id, file));
  return lastRead;
}
