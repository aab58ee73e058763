"""The three passes that build one level under a node.

`starts` and `words` are a sparse matrix by rows: document d has `words[starts[d]:starts[d + 1]]`.
"""

from typing import Any

from numba import types

from rhosweep.compiled.jit import entry_point

Array = Any

_STARTS, _NUMBERS, _FLAGS = types.int64[::1], types.int32[::1], types.boolean[::1]


@entry_point(_STARTS, _NUMBERS, _NUMBERS, _FLAGS, _NUMBERS)
def count_documents(starts: Array, words: Array, documents: Array, used: Array, out: Array) -> int:
    """Add each word's documents to `out`. Return how many documents have a word not yet used."""
    nonempty = 0
    for document in documents:
        own = words[starts[document] : starts[document + 1]]
        for word in own:
            out[types.uint32(word)] += 1
        for word in own:
            if not used[word]:
                nonempty += 1
                break
    return nonempty


@entry_point(_STARTS, _NUMBERS, _NUMBERS, _STARTS, _NUMBERS)
def list_holders(starts: Array, words: Array, documents: Array, places: Array, out: Array) -> None:
    """Write the documents of each word to `out`, from its place on. A place below 0 skips it."""
    for document in documents:
        for word in words[starts[document] : starts[document + 1]]:
            place = places[types.uint32(word)]
            if place >= 0:
                out[place] = document
                places[word] = place + 1


@entry_point(_STARTS, _NUMBERS, _NUMBERS, _STARTS, _NUMBERS, types.int64[:, ::1], _FLAGS)
def form_nodes(
    starts: Array,
    memberships: Array,
    filled: Array,
    bounds: Array,
    holders: Array,
    table: Array,
    added: Array,
) -> int:
    """Let each candidate in turn join a node or found one. Return the number of nodes.

    Candidate c occurs in `holders[bounds[c]:bounds[c + 1]]`. Its node goes to `table[0, c]`, and
    `added` loses the holders that the node had already. The nodes of document d so far are the
    `filled[d]` entries of `memberships` from `starts[d]`. `table` is four rows of zeros.
    """
    node_of, sizes, shared, met = table[0], table[1], table[2], table[3]
    nodes = 0
    for candidate in range(len(bounds) - 1):
        meetings = 0
        for document in holders[bounds[candidate] : bounds[candidate + 1]]:
            for node in memberships[starts[document] : starts[document] + filled[document]]:
                if shared[node] == 0:
                    met[meetings] = node
                    meetings += 1
                shared[node] += 1

        chosen, highest = nodes, 0.5
        for other in met[:meetings]:
            share = shared[other] / sizes[other]
            if share > highest or (share == highest and other < chosen):
                chosen, highest = other, share
            shared[other] = 0
        node_of[candidate] = chosen

        for entry in range(bounds[candidate], bounds[candidate + 1]):
            document = holders[entry]
            end = starts[document] + filled[document]
            if chosen < nodes:
                for node in memberships[starts[document] : end]:
                    if node == chosen:
                        added[entry] = False
            if added[entry]:
                memberships[end] = chosen
                filled[document] += 1
                sizes[chosen] += 1
        nodes = max(nodes, chosen + 1)
    return nodes
