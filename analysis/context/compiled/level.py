"""The loops that build one level under a node.

Documents go in blocks of up to 64, so that one mask says which of a block's documents have a word,
or are in a node. Word w has the entries from `starts[w]` to `starts[w + 1]` of `blocks` and
`masks`. `within` has a mask for every block: the documents of the node whose level is built.
"""

from typing import Any

from numba import types

from rhosweep.compiled.jit import entry_point, kernel
from rhosweep.compiled.memory import count_bits

Array = Any

_INTS, _LONGS, _TABLE = types.int32[::1], types.int64[::1], types.int64[:, ::1]
_WORDS = (_INTS, _INTS, _LONGS, _LONGS)
"""`starts`, `blocks`, `masks` and `within`."""


@entry_point(_INTS, _INTS, _INTS, types.int64, _LONGS, _INTS, _INTS, _LONGS)
def pack(
    text_starts: Array,
    text_words: Array,
    documents: Array,
    width: int,
    zeros: Array,
    ends: Array,
    words: Array,
    masks: Array,
) -> None:
    """List the `words` and `masks` of each `width` documents, up to `ends[block + 1]`.

    `text_starts` and `text_words` are a sparse matrix by rows. `zeros` has one for each word.
    """
    end = 0
    for block in range(len(ends) - 1):
        for place, document in enumerate(documents[block * width : (block + 1) * width]):
            for word in text_words[text_starts[document] : text_starts[document + 1]]:
                mask = zeros[types.uint32(word)]
                words[types.uint64(end)] = word
                end += mask == 0
                zeros[types.uint32(word)] = mask | 1 << place
        for entry in range(ends[block], end):
            masks[entry], zeros[words[entry]] = zeros[words[entry]], 0
        ends[block + 1] = end


@entry_point(*_WORDS, types.int64, _INTS, _LONGS)
def count_documents(
    starts: Array, blocks: Array, masks: Array, within: Array, least: int, counts: Array, met: Array
) -> bool:
    """Lower `counts` from upper bounds to the documents of each word that could be a candidate.

    Return whether `least` documents have a word whose bound is not 0. `met` is a zero per block.
    """
    top, needless = 0, 0
    for turn in range(-1 if len(counts) else 0, len(counts)):
        # The likeliest top word goes first, since its count rules out the most.
        word = types.uint64(counts.argmax() if turn < 0 else turn)
        if counts[word] > needless:
            count = 0
            for entry in range(types.uint64(starts[word]), types.uint64(starts[word + 1])):
                block = types.uint32(blocks[entry])
                mask = masks[entry] & within[block]
                count += count_bits(mask)
                met[block] |= mask
            counts[word], top = count, max(top, count)
            needless = top // 2 if top >= least else 0
    nonempty = 0
    for mask in met:
        nonempty += count_bits(mask)
    return nonempty >= least


@entry_point(*_WORDS, _LONGS, _TABLE, _TABLE, _TABLE)
def form_nodes(
    starts: Array,
    blocks: Array,
    masks: Array,
    within: Array,
    candidates: Array,
    spans: Array,
    members: Array,
    table: Array,
) -> int:
    """Let each candidate in turn join a node or found one. Return the number of nodes.

    `members` gets rows of a node and its mask. `spans` has each block's first row and their number.
    `table` is four rows of zeros, one longer than `candidates`. The first gets their nodes, and
    the second the nodes' sizes. Documents that no candidate has form a last node.
    """
    node_of, sizes, shared, met = table[0], table[1], table[2], table[3]
    spans[:, 1] = 0
    nodes = 0
    for candidate, word in enumerate(candidates):
        meetings = 0
        for entry in range(starts[word], starts[word + 1]):
            mask = masks[entry] & within[blocks[entry]]
            if mask:
                for member in _members_of(spans, blocks[entry]):
                    node = types.uint64(members[member, 0])
                    common = count_bits(members[member, 1] & mask)
                    met[types.uint64(meetings)] = node
                    meetings += shared[node] == 0 and common > 0
                    shared[node] += common

        chosen, highest = nodes, 0.5
        for other in met[:meetings]:
            share = shared[other] / sizes[other]
            if share > highest or (share == highest and other < chosen):
                chosen, highest = other, share
            shared[other] = 0
        node_of[candidate] = chosen

        for entry in range(starts[word], starts[word + 1]):
            mask = masks[entry] & within[blocks[entry]]
            if mask:
                sizes[chosen] += _add(spans, members, blocks[entry], chosen, mask, chosen < nodes)
        nodes = max(nodes, chosen + 1)

    for block, uncovered in enumerate(within):
        for member in _members_of(spans, block):
            uncovered &= ~members[member, 1]
        if uncovered:
            sizes[nodes] += _add(spans, members, block, nodes, uncovered, False)
    return nodes + (sizes[nodes] > 0)


@entry_point(_TABLE, _TABLE, _INTS, types.int64, _TABLE)
def count_labels(spans: Array, members: Array, labels: Array, width: int, out: Array) -> None:
    """Add up each node's documents with each label. `labels` rise, so most blocks have one."""
    for block in range(len(spans)):
        own = labels[block * width : (block + 1) * width]
        for member in _members_of(spans, block):
            node, mask = members[member, 0], members[member, 1]
            if own[0] == own[-1]:
                out[node, own[0]] += count_bits(mask)
                continue
            while mask:
                lowest = mask & -mask
                out[node, own[count_bits(lowest - 1)]] += 1
                mask ^= lowest


@kernel
def _members_of(spans: Array, block: int) -> range:
    return range(types.uint64(spans[block, 0]), types.uint64(spans[block, 0] + spans[block, 1]))


@kernel
def _add(spans: Array, members: Array, block: int, node: int, mask: int, is_old: bool) -> int:
    """Put some of a block's documents in a node, and return how many it did not have."""
    if is_old:
        for member in _members_of(spans, block):
            if members[member, 0] == node:
                added = mask & ~members[member, 1]
                members[member, 1] |= added
                return count_bits(added)
    end = spans[block, 0] + spans[block, 1]
    members[end, 0], members[end, 1] = node, mask
    spans[block, 1] += 1
    return count_bits(mask)
