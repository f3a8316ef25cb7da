// What tells the members of a pair or a trio apart.

const MOST_COMPARED = 40; // Sentences or words, beyond which whole sentences are marked.
const wordsOf = (text) => text.split(/([^\p{L}\p{M}\p{N}_'’-])/u).filter(Boolean);
const isBlank = (word) => !word.trim();

/** The places in `words` of a longest subsequence that `others` has too. */
function commonPlaces(words, others) {
  const lengths = Array.from({ length: words.length + 1 }, () => new Uint16Array(others.length + 1));
  for (let i = words.length - 1; i >= 0; i--) {
    for (let j = others.length - 1; j >= 0; j--) {
      const skipping = Math.max(lengths[i + 1][j], lengths[i][j + 1]);
      lengths[i][j] = words[i] === others[j] ? lengths[i + 1][j + 1] + 1 : skipping;
    }
  }
  const places = new Set();
  for (let i = 0, j = 0; i < words.length && j < others.length; ) {
    if (words[i] === others[j]) {
      places.add(i++);
      j++;
    } else if (lengths[i + 1][j] >= lengths[i][j + 1]) i++;
    else j++;
  }
  return places;
}

/** The places of the words that `text` shares with the most similar of `candidates`. */
function sharedWords(text, candidates) {
  const solid = (each) => wordsOf(each).filter((word) => !isBlank(word));
  const words = solid(text);
  let best = { places: new Set(), likeness: 0.4 };
  if (candidates.length > MOST_COMPARED || words.length > 10 * MOST_COMPARED) return best.places;
  for (const others of candidates.map(solid)) {
    const places = commonPlaces(words, others);
    const likeness = (2 * places.size) / (words.length + others.length);
    if (likeness > best.likeness) best = { places, likeness, others };
  }
  // If the other only has more words, such as a "not", the word after them stands for the gap.
  if (best.others && best.places.size === words.length) {
    const gap = words.findIndex((word, place) => word !== best.others[place]);
    best.places.delete(gap < 0 ? words.length - 1 : gap);
  }
  return best.places;
}

/**
 * Compare a row's sentences with those of each other member.
 *
 * `changed` maps each sentence that some member lacks to the words that it shares with its
 * counterpart there. `absent` lists what the others have beyond any counterpart.
 */
function differences(own, members) {
  const changed = new Map();
  const absent = new Set();
  const beyond = (texts, others) => {
    const known = new Set(others);
    return texts.filter((text) => !known.has(text));
  };
  for (const other of members) {
    const [ours, theirs] = [beyond(own, other), beyond(other, own)];
    for (const text of ours) changed.set(text, [...(changed.get(text) ?? []), sharedWords(text, theirs)]);
    if (theirs.length > ours.length) {
      const likeness = new Map(theirs.map((text) => [text, sharedWords(text, ours).size]));
      theirs.sort((a, b) => likeness.get(b) - likeness.get(a));
      for (const text of theirs.slice(ours.length)) absent.add(text);
    }
  }
  return { changed, absent: [...absent] };
}

/** The sentence, with a mark on each run of words that are not in all of the sets `shared`. */
function marked(text, shared) {
  if (!shared) return text;
  const runs = [];
  let [place, gap] = [0, ""];
  for (const word of wordsOf(text)) {
    if (isBlank(word)) {
      gap += word;
      continue;
    }
    const differs = !shared.every((places) => places.has(place));
    if (runs.at(-1)?.differs === differs) runs.at(-1).text += gap + word;
    else runs.push({ differs, gap, text: word });
    [place, gap] = [place + 1, ""];
  }
  return runs.map((run) => [run.gap, run.differs ? make("mark", {}, run.text) : run.text]);
}
