"""Chinese is written without spaces, so jieba puts them in before a text is scanned."""

import regex

STOP_WORDS = """
    的 地 得 了 着 过 吗 呢 吧 啊 呀 之 其 所 是 在 有 和 与 及 以及
    或 或者 而 而且 并 并且 但 但是 因为 所以 如果 虽然
    就 才 都 也 还 又 很 更 最 不 没 没有 把 被 从 对 对于 向 给 为 于 以 由 到 等
    我 你 您 他 她 它 我们 你们 他们 她们 它们 自己 这 那 这个 那个 这些 那些 这样 这种 此 该 各 每
    个 一个 一些 什么 怎么 怎样 如何 哪 谁 会 能 可以 要 将 已 已经
""".split()  # noqa: SIM905

_HAN = regex.compile(r"\p{Han}+")


def has_han(text: str) -> bool:
    """Tell whether the text has a Chinese character."""
    return not text.isascii() and _HAN.search(text) is not None


def segmented(text: str) -> str:
    """Put spaces between the Chinese words of a text.

    A long word comes with the words inside it, so that 大学 finds 北京大学.
    """
    if not has_han(text):
        return text
    import rjieba  # its dictionary takes a moment to load

    return _HAN.sub(lambda run: f" {' '.join(rjieba.cut_for_search(run[0]))} ", text)
