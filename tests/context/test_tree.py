from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rhosweep import InputError, TextMonitor, context
from rhosweep.analysis.context import grower
from rhosweep.analysis.context import tree as tree_module
from rhosweep.analysis.context.tree import Tree
from tests.context.made_up import WORDS, reviews

TINY = [
    "phone screen bright",
    "phone screen crack",
    "phone crack",
    "phone sound",
    "sound loud",
    "sound loud screen",
    "price",
]


def described(nodes):
    for node in nodes:
        assert node.size == len(node.documents)
    return [(node.stems, node.documents.tolist(), described(node.children)) for node in nodes]


def slow_tree(documents, depth, least):
    """Straight from the definition. `documents` maps a number to a set of words."""
    counts = Counter(word for words in documents.values() for word in words)
    nodes = []
    for word in sorted(counts, key=lambda word: (-counts[word], word)):
        if 2 * counts[word] > max(counts.values()):
            holders = {number for number, words in documents.items() if word in words}
            shares = [Fraction(len(holders & members), len(members)) for _, members in nodes]
            if shares and max(shares) >= Fraction(1, 2):
                words, members = nodes[shares.index(max(shares))]
                words.append(word)
                members |= holders
            else:
                nodes.append(([word], holders))
    if uncovered := set(documents).difference(*(members for _, members in nodes)):
        nodes.append(([], uncovered))
    found = []
    for words, members in nodes:
        rest = {number: documents[number] - set(words) for number in members}
        goes_on = depth > 1 and sum(map(bool, rest.values())) >= least
        found.append((words, sorted(members), slow_tree(rest, depth - 1, least) if goes_on else []))
    return found


def test_the_tree_worked_out_on_paper():
    # Counts: phone 4, screen 3, sound 3; crack 2 and loud 2 are not over half of 4.
    # screen is in 2 of phone's 4 documents, so it joins and brings document 5.
    # sound is then in 2 of 5, so it founds a node. Document 6 is uncovered.
    # Under phone and screen: crack 2 and sound 2 share no document, and 0 is uncovered.
    # Under sound: loud 2 is the only candidate, and 3 is uncovered.
    assert described(Tree(TextMonitor(TINY).train, 3, least_documents=2).nodes) == [
        (
            ["phone", "screen"],
            [0, 1, 2, 3, 5],
            [(["crack"], [1, 2], []), (["sound"], [3, 5], []), ([], [0], [])],
        ),
        (["sound"], [3, 4, 5], [(["loud"], [4, 5], []), ([], [3], [])]),
        ([], [6], []),
    ]


@given(
    st.lists(st.sets(st.sampled_from(WORDS[:9]), max_size=5), min_size=1, max_size=25).filter(any),
    st.integers(1, 5),
    st.integers(1, 4),
)
def test_any_tree_equals_the_slow_one(documents, depth, least):
    corpus = TextMonitor([" ".join(["the", *words]) for words in documents]).train
    expected = slow_tree(dict(enumerate(documents)), depth, least)
    assert described(Tree(corpus, depth, least).nodes) == expected


@pytest.mark.parametrize(
    "speeds",
    [{}, {"_SMALL_PACKING": 0}, {"_MANY_CANDIDATES": 0, "_RARE": 0.5}],
    ids=["packed once", "packed again", "a document a block"],
)
@pytest.mark.parametrize("count", [128, 330])
def test_a_tree_of_several_blocks_equals_the_slow_one(monkeypatch, speeds, count):
    for name, value in speeds.items():
        monkeypatch.setattr(grower, name, value)
    random = np.random.default_rng(count)
    documents = [{WORDS[w] for w in random.geometric(0.15, 4)} for _ in range(count)]
    labels = random.choice(["a", "b", "c", ""], count)
    tree = Tree(TextMonitor(([*map(" ".join, documents)], labels)).train, 4)
    assert described(tree.nodes) == slow_tree(dict(enumerate(documents)), 4, 10)
    for node in [*tree.nodes, *tree.nodes[0].children]:
        most = max((labels[node.documents] == label).sum() for label in "abc")
        assert node.coverage == most / count


def test_a_node_needs_ten_documents_with_words_left_to_have_children():
    def children(count):
        return TextMonitor(["phone"] * 20 + ["phone loud"] * count + ["phone"] * 5).tree.nodes[0]

    assert (len(children(9).children), len(children(10).children)) == (0, 2)


def test_the_indices_worked_out_on_paper():
    # The first levels are phone, screen, sound against knife, screen, sharp, sound.
    (found,) = context(TINY, ["knife sharp sound", "knife screen sharp", "screen sound knife"])
    assert (found.similarity, found.difference) == (0.5, 0.5)
    assert (found.new_words, found.gone_words) == (["knife", "sharp"], ["phone"])


def test_the_second_level_weighs_half():
    train, new = (["phone"] * 20 + [f"phone {word}"] * 10 for word in ("loud", "dull"))
    assert context(train, new, levels=2)[0].similarity == pytest.approx(1 / 1.5)
    assert context(train, ["phone"], levels=2)[0].similarity == 1


@pytest.mark.parametrize("levels", [1, 3])
def test_identical_collections_give_1_and_disjoint_ones_0(levels):
    texts = reviews(150)[0]
    same, other = context(texts, texts, [text.replace("k", "x") for text in texts], levels=levels)
    assert (same.similarity, same.difference, same.new_words, same.gone_words) == (1, 0, [], [])
    assert (other.similarity, other.difference) == (0, 1)


def test_document_order_does_not_matter():
    def findings(seed):
        order = np.random.default_rng(seed).permutation(150)
        collections = (reviews(150, foreign, 1 + k) for k, foreign in enumerate((0, 0.4, 1)))
        train, new, other = (tuple(np.array(part)[order] for part in c) for c in collections)
        options = {"levels": 3, "influential": True, "classifier": "linear-svm"}
        return context(train, new, calibrate=[other], **options)[0]

    found = findings(1)
    assert found.influential and found.new_words
    other = findings(2)
    assert (other.similarity, other.new_words) == (found.similarity, found.new_words)
    assert other.influential == found.influential
    assert other.interval == pytest.approx(found.interval)


def test_influential_nodes_by_both_scores():
    groups = [("poor", 19, 1), ("awful", 12, 0), ("dull", 18, 2), ("great", 1, 14), ("rare", 9, 0)]
    texts = [word for word, bad, good in groups for _ in range(bad + good)]
    labels = [label for _, bad, good in groups for label in ["bad"] * bad + ["good"] * good]
    tree = TextMonitor((texts, labels)).tree

    def ranked(label, by):
        return [(node.words, node.purity, node.coverage) for node in tree.influential(label, by)]

    poor, awful = (["poor"], 19 / 20, 19 / 76), (["awful"], 1, 12 / 76)
    assert ranked("bad", "coverage") == [poor, awful]
    assert ranked("bad", "purity") == [awful, poor]
    assert ranked("good", "coverage") == [(["great"], 14 / 15, 14 / 76)]


def test_a_tree_has_five_levels_unless_they_are_slow_and_unasked(monkeypatch):
    texts = reviews(200)[0]
    assert TextMonitor(texts).tree.depth == 5
    monkeypatch.setattr(tree_module, "_WORK_UNASKED", 1000)
    monkeypatch.setattr(tree_module, "_PASSES_UNASKED", 1)
    assert (TextMonitor(texts).tree.depth, TextMonitor(texts, depth=4).tree.depth) == (1, 4)


def test_too_many_nodes_are_refused_only_if_asked_for(monkeypatch):
    monkeypatch.setattr(tree_module, "MOST_NODES", 50)
    with pytest.raises(InputError, match="lower the depth"):
        len(TextMonitor(reviews(200)[0], depth=5).tree)
    assert TextMonitor(reviews(200)[0]).tree.depth == 1
