"""Words that turn up in most coding prompts, and so say little about which note is meant."""

_EVERYDAY_STEMS = """
add alway app back bad big branch bug build button call chang check clean cod code column command comment commit
compon component config creat data default delet dir doc each end error every ever explain fail field file find first
fix folder form function give go good handl help instead issu keep last line list log look main make messag method
modul move name never new next old open output packag page param per point problem project put read refactor remov
renam request return run second see send server servic set show small start stay still stop str string support take
tell test text thing time tool try two type updat us use user using valu version way work writ wrong
"""
_EVERYDAY = frozenset(_EVERYDAY_STEMS.split())


def weight(term: str) -> float:
    if term in _EVERYDAY or term.isdigit() or len(term) == 1:
        return 0.3
    return 1.0 if term.isascii() or len(term) > 2 else 0.7  # Chinese pairs overlap, so a word gives several
