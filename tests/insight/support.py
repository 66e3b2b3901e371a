def scores(grade):
    """Return the five scores, having checked that points are lost only with a flag."""
    found = [dimension["score"] for dimension in grade["dimensions"].values()]
    assert len(grade["flags"]) >= sum(score < 20 for score in found)
    assert bool(grade["flags"]) == (sum(found) < 100)
    return found


def put_skill(place, name, description, saved=str):
    text = f"---\nname: {name}\ndescription: {description}\n---\n\nBody.\n"
    return place.put(f".claude/skills/{name}/SKILL.md", saved(text))
