// What a picture is, from its bytes alone. One that the model's service refuses would stay in the
// session and fail every later turn, so a picture counts only if its structure is whole.
import { crc32 } from "node:zlib";

export interface Picture {
  type: "png" | "jpg" | "gif" | "webp";
  width: number;
  height: number;
}

/** The service takes 5 MB of base64, and 8,000 pixels a side. */
const MOST_BYTES = 3_750_000;
const LONGEST_SIDE = 8000;

function png(bytes: Buffer): Picture | undefined {
  let hasPixels = false;
  for (let at = 8; ; ) {
    const end = at + 8 + bytes.readUInt32BE(at);
    if (bytes.readUInt32BE(end) !== crc32(bytes.subarray(at + 4, end))) return undefined;
    const chunk = bytes.toString("latin1", at + 4, at + 8);
    if (chunk === "IEND") break;
    hasPixels ||= chunk === "IDAT";
    at = end + 4;
  }
  const [width, height] = [bytes.readUInt32BE(16), bytes.readUInt32BE(20)];
  return hasPixels ? { type: "png", width, height } : undefined;
}

function jpeg(bytes: Buffer): Picture | undefined {
  let picture: Picture | undefined;
  for (let at = 2; bytes.readUInt8(at) === 0xff; ) {
    const marker = bytes.readUInt8(at + 1);
    if (marker === 0xda) return bytes.includes("ffd9", at, "hex") ? picture : undefined;
    if (marker >= 0xc0 && marker <= 0xc2) {
      const [height, width] = [bytes.readUInt16BE(at + 5), bytes.readUInt16BE(at + 7)];
      picture = { type: "jpg", width, height };
    }
    at += marker === 0xff ? 1 : 2 + bytes.readUInt16BE(at + 2);
  }
  return undefined;
}

function gif(bytes: Buffer): Picture | undefined {
  if (!bytes.toString("hex", bytes.length - 2).endsWith("003b")) return undefined;
  return { type: "gif", width: bytes.readUInt16LE(6), height: bytes.readUInt16LE(8) };
}

function webp(bytes: Buffer): Picture | undefined {
  if (bytes.readUInt32LE(4) + 8 > bytes.length) return undefined;
  const sized = (width: number, height: number): Picture => ({ type: "webp", width, height });
  switch (bytes.toString("latin1", 12, 16)) {
    case "VP8 ":
      return sized(bytes.readUInt16LE(26) & 0x3fff, bytes.readUInt16LE(28) & 0x3fff);
    case "VP8L": {
      const bits = bytes.readUInt32LE(21);
      return sized((bits & 0x3fff) + 1, ((bits >> 14) & 0x3fff) + 1);
    }
    case "VP8X":
      return sized(bytes.readUIntLE(24, 3) + 1, bytes.readUIntLE(27, 3) + 1);
    default:
      return undefined;
  }
}

const READERS: [RegExp, (bytes: Buffer) => Picture | undefined][] = [
  [/^89504e470d0a1a0a/, png],
  [/^ffd8ff/, jpeg],
  [/^47494638/, gif],
  [/^52494646.{8}57454250/, webp],
];

export function pictureIn(data: Uint8Array): Picture | undefined {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
  const start = bytes.toString("hex", 0, 12);
  try {
    const picture = READERS.find(([signature]) => signature.test(start))?.[1](bytes);
    return picture?.width && picture.height ? picture : undefined;
  } catch (error) {
    if (error instanceof RangeError) return undefined; // It is cut off.
    throw error;
  }
}

export function fitsModel({ width, height }: Picture, bytes: number): boolean {
  return bytes <= MOST_BYTES && Math.max(width, height) <= LONGEST_SIDE;
}
