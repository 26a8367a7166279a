// Searches in lists that are sorted by tick.

/**
 * How many items at the start of a sorted list are at or before `key`.
 * @param {number} length
 * @param {(index: number) => number} keyAt
 * @param {number} key
 */
export function countUpTo(length, keyAt, key) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (keyAt(middle) <= key) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * @template {[number, ...unknown[]]} T
 * @param {T[] | undefined} list Sorted by the tick with which each item starts.
 * @param {number} tick
 * @returns {T | undefined}
 */
export function latest(list, tick) {
  return list?.[countUpTo(list.length, (index) => list[index][0], tick) - 1];
}

/**
 * @template K, V
 * @param {Map<K, V[]>} lists
 * @param {K} key
 * @param {V} item
 */
export function append(lists, key, item) {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}
