"""Turning prose, paths and Chinese into the terms that search and hints compare."""

import re
import unicodedata
from functools import lru_cache

import snowballstemmer

_STOP_WORDS = """
a about after again all also am an and any are as at be because been before being both but by can could did do does
doing don done for from get got had has have how i if in into is it its just let lets like ll may me more most much
must my need no not now of off on once one only or other our out over please re s same shall she should so some such t
than that the their them then there these they this those to too up us ve very want was we were what when where which
while who why will with would yes you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
_STOP_PAIRS = frozenset(
    ("我们", "这个", "那个", "什么", "怎么", "一下", "一个", "可以", "为什", "请帮", "帮我", "是不", "不是")
)
ACCENTS = "\u0300-\u036f"  # as a pattern's range; not the marks that make another letter in Japanese or Hindi
SHORT_HASH = 7  # the fewest digits that git prints
_STEMMER = snowballstemmer.stemmer("english")  # it takes the compiled PyStemmer where that is installed
_SEPARATORS = {code: " " for code in range(128) if not chr(code).isalnum()}
# The talk of any coding session, and words that carry little by themselves.
_EMPTY = """
add always another anything app ask back bad best better between big branch break broke broken bug build button call
came case change check clean code come comment commit component config create data day default diff different directory
doc down each easy else end error even ever every everything explain fail field file find fine first five fix folder
four function give go going good handle help helper here instead issue keep know last leave left less line list little
long look made main make many mean message method might module move name never new next nothing old open output own
page part per point problem project put rather read real refactor remove rename repo return right run say second see
set show simple six small something start stay step still stop sure take tell ten test text thing think three through
time today tool try turn two type under until update use used user using value way week well went without work write
wrong year
"""
# Common in English or in programming, and so often met by chance.
_COMMON = """
accept access account action active address admin allow amount answer api apply area argument array asset author
available backend bar base batch begin behaviour block body bottom box browser bump cache callback card catch cause
character choose class clear click client close colour color column command compare complete condition conflict
connect connection constant contact contain content context convert copy cost count cover current cursor custom
customer date debug define delete dependency description design detail dev display document double drop duplicate edit
element email empty enable entry environment event example exception exist expect export extra fast feature fetch
filter final flag flow follow font footer force form format free front frontend full generate git global graph group
hand handler hard head header height hide high history hold home hook hour icon id image implement import include
index info input insert install integer interface item job join json key label language large late layer layout length
level library light limit link lint load local lock log logic login loop low map mark match memory menu merge middle
minute miss mode model month night node note null number object option order original package panel parameter parent
parse pass past path pattern person phone photo pick picture place plain plan point port position post prefix price
print process product profile program prop property public pull push python query question quick range rate ready
reason receive record reference release reload replace report request require reset resolve resource response rest
result review role root route row rule run save scale schema scope screen script search section select send separate
server service session setting setup share shell short side sign single size skip slow sort source space speed split
stack stage standard state static status stock store string structure style support switch system tab table tag target
task team template thread title top total track tree typescript unit url valid variable version view wait want warning
watch web width window word wrap zero
"""
_CHINESE_COMMON = (
    "页面 函数 文件 代码 修改 测试 问题 用户 显示 数据 使用 添加 时候 需要 现在 已经 没有 之前 上次 接口 功能"
)


def is_wide(character: str) -> bool:
    """Return whether the character is of a script that is written without spaces."""
    return "\u2e80" <= character <= "\ud7af" or "\uf900" <= character <= "\ufaff"


def is_hash(word: str) -> bool:
    """Return whether the word looks like a commit's hash, whole or cut short."""
    return SHORT_HASH <= len(word) <= 64 and not word.strip("0123456789abcdef")


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", re.sub(f"[{ACCENTS}]", "", unicodedata.normalize("NFD", text)))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Return what a word's forms share: `retry`, `retries` and `retrying` give `retri`."""
    return str(_STEMMER.stemWord(word)) if word.isalpha() else word


def split(text: str) -> list[str]:
    """Return the lower-case words, without accents. A run of Chinese gives each pair of neighbours."""
    found = []
    for word in without_accents(text).lower().translate(_SEPARATORS).split():
        if word.isascii():
            found.append(word)
            continue
        found += _runs(word, wide=False)
        for run in _runs(word, wide=True):
            found += [run[at : at + 2] for at in range(len(run) - 1)] or [run]
    return found


def _runs(word: str, *, wide: bool) -> list[str]:
    return "".join(c if c.isalnum() and is_wide(c) == wide else " " for c in word).split()


def terms(text: str) -> list[str]:
    """Return the distinct stems, without the words that say nothing."""
    words = dict.fromkeys(split(text))
    stems = [stem(word) for word in words if word not in STOP_WORDS and word not in _STOP_PAIRS]
    return list(dict.fromkeys(stems))


# How much a shared word says about which note is meant. `webhook` says a lot, `account` less, `file` little.


def telling_weight(term: str) -> float:
    """Return 1 for a telling stem, and less for an everyday one."""
    if not term.isascii():
        return 0.25 if term in _CHINESE_COMMON else 0.6  # pairs overlap, so a word gives several
    if len(term) == 1 or term.isdigit() or _is_in(_EMPTY, term):
        return 0.2
    return 0.55 if _is_in(_COMMON, term) else 1.0


def _is_in(listing: str, term: str) -> bool:
    # Stemming just the words that start alike spares every prompt from stemming them all.
    start = term[:-1] or term  # a stem's last letter may not be its word's
    rests = listing.replace("\n", " ").split(f" {start}")[1:]
    return any(stem(start + rest.partition(" ")[0]) == term for rest in rests)
