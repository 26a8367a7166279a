// Edits optimised LLVM IR, so that taking the lesser or the greater of two floats is faster and gives
// the same result. Engines compile a choice of floats as a branch, which is often mispredicted, and
// LLVM makes a call of `f32::min` and `max`. For vectors, WebAssembly has one fast instruction.
//   node tune-floats.js FILE.ll

import { readFileSync, writeFileSync } from "node:fs";

/**
 * Lines that set `result` to `b < a ? b : a` for "min", or to `a < b ? b : a` for "max".
 * @param {string} result
 * @param {string} which
 * @param {string} type
 * @param {string} a
 * @param {string} b
 */
function inFirstLane(result, which, type, a, b) {
  const [vector, suffix] = type === "float" ? ["<4 x float>", "v4f32"] : ["<2 x double>", "v2f64"];
  return `%a.${result} = insertelement ${vector} poison, ${type} ${a}, i32 0
  %b.${result} = insertelement ${vector} poison, ${type} ${b}, i32 0
  %all.${result} = call ${vector} @llvm.wasm.p${which}.${suffix}(${vector} %a.${result}, ${vector} %b.${result})
  %${result} = extractelement ${vector} %all.${result}, i32 0`;
}

/** Of `f32::min` and the like, which give the other number if one is NaN. */
const CALL =
  /%([\w.]+) = [\w ]*call [\w ]*(float|double) @llvm\.(min|max)num\.f\d+\(\2 (\S+), \2 (\S+)\).*/g;

/** A comparison, and on the next line a choice by it. */
const CHOICE =
  /((%\S+) = fcmp o(lt|gt) (float|double) (\S+), (\S+)\n +)%([\w.]+) = select i1 \2, \4 (\S+), \4 ([^\s,]+).*/g;

const [file] = process.argv.slice(2);
const tuned = readFileSync(file, "latin1")
  .replace(CHOICE, (all, comparison, _, order, type, left, right, result, then, otherwise) => {
    const [less, more] = order === "lt" ? [left, right] : [right, left];
    const [isMin, isMax] = [
      then === less && otherwise === more,
      then === more && otherwise === less,
    ];
    if (!isMin && !isMax) return all;
    return comparison + inFirstLane(result, isMin ? "min" : "max", type, otherwise, then);
  })
  .replace(
    CALL,
    (_, result, type, which, a, b) => `${inFirstLane(`plain.${result}`, which, type, a, b)}
  %nan.${result} = fcmp uno ${type} ${a}, ${a}
  %${result} = select i1 %nan.${result}, ${type} ${b}, ${type} %plain.${result}`,
  );
writeFileSync(file, tuned, "latin1");
