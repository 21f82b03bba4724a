// Looks for a secret in a file's bytes, in the forms that a careless copy takes: as it is, as
// UTF-16, and inside gzip and zip, which covers tarballs and office documents.
import { promisify } from "node:util";
import { constants, gunzip, inflateRaw } from "node:zlib";

const MOST_UNPACKED = 256 * 1024 * 1024;
const DEEPEST = 3;
const ZIP_ENTRY = Buffer.from("PK\x03\x04", "latin1");
const DEFLATED = 8;

export type Finding = "clean" | "secret" | "too large";

interface Packed {
  data: Buffer;
  unpack: typeof gunzip;
}

function* packedIn(bytes: Buffer): Generator<Packed> {
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) return yield { data: bytes, unpack: gunzip };
  for (let at = bytes.indexOf(ZIP_ENTRY); at >= 0; at = bytes.indexOf(ZIP_ENTRY, at + 4)) {
    if (at + 30 > bytes.length || bytes.readUInt16LE(at + 8) !== DEFLATED) continue;
    const start = at + 30 + bytes.readUInt16LE(at + 26) + bytes.readUInt16LE(at + 28);
    yield { data: bytes.subarray(start), unpack: inflateRaw };
  }
}

export function search(file: Buffer, holdsSecret: (text: string) => boolean): Promise<Finding> {
  let room = MOST_UNPACKED;

  async function within(bytes: Buffer, depth: number): Promise<Finding> {
    const forms = [
      () => bytes.toString(),
      () => bytes.toString("utf16le"),
      () => bytes.toString("utf16le", 1),
    ];
    if (forms.some((form) => holdsSecret(form()))) return "secret";
    if (depth === DEEPEST) return "clean";
    for (const { data, unpack } of packedIn(bytes)) {
      const options = { maxOutputLength: Math.max(room, 1), finishFlush: constants.Z_SYNC_FLUSH };
      const inner = await promisify(unpack)(data, options).catch((error: Error) => error);
      if (inner instanceof RangeError) return "too large";
      if (inner instanceof Error) continue; // It only looked packed.
      room -= inner.length;
      const finding = await within(inner, depth + 1);
      if (finding !== "clean") return finding;
    }
    return "clean";
  }
  return within(file, 0);
}
