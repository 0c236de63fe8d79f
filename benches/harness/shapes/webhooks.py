"""Records of about 5 KB with about 300 paths, modelled on pull request webhooks."""

import json
from functools import cache
from random import Random

from harness import ROOT
from harness.values import (
    choose_skewed,
    draw_below,
    format_timestamp,
    generate_uuid,
    generate_words,
    permute_index,
)

CONTRACT = ROOT / "benches/contracts/webhooks.yaml"

JsonObject = dict[str, object]

API = "https://api.forge.example"
SITE = "https://forge.example"
SECONDS_PER_YEAR = 365 * 24 * 3600

USERS = range(30_000)
REPOSITORIES = range(2000)
MILESTONES = range(300)
APPS = range(12)

WORDS = generate_words(4000)
ACTIONS = ["updated", "opened", "reviewed", "merged", "closed", "reopened"]
LABELS = ["bug", "feature", "docs", "dependencies", "performance", "needs review", "breaking"]
LANGUAGES = ["Python", "TypeScript", "Rust", "Go", "Java", "C++", None]
LICENCES = ["MIT", "Apache-2.0", "BSD-3-Clause", "GPL-3.0-only", "MPL-2.0"]

encode_json = json.JSONEncoder(separators=(",", ":")).encode


def generate_record(rng: Random, index: int) -> str:
    now = index * 7 + draw_below(rng, 7)
    action = choose_skewed(rng, ACTIONS)
    repository = generate_repository(choose_skewed(rng, REPOSITORIES))
    path = str(repository["path"])
    delivery: JsonObject = {
        "delivery_id": generate_uuid(rng),
        "action": action,
        "sent_at": format_timestamp(now),
        "attempt": 1 if rng.random() < 0.95 else 2,
        "change": generate_change(rng, path, action, now),
        "commits": [generate_commit(rng, path, now) for _ in range(choose_skewed(rng, range(1, 4)))],
        "repository": repository,
        "sender": choose_user(rng),
    }
    if rng.random() < 0.1:
        delivery["app"] = generate_app(choose_skewed(rng, APPS))
    return encode_json(delivery)


def generate_change(rng: Random, path: str, action: str, now: int) -> JsonObject:
    change_number = 1 + draw_below(rng, 9000)
    change_path = f"{path}/changes/{change_number}"
    merged = action == "merged"
    return {
        "id": permute_index(now) + 1,
        "number": change_number,
        "state": action if action in ("merged", "closed") else "open",
        "title": generate_sentence(rng, 7),
        "body": "\n\n".join(generate_sentence(rng, 14) for _ in range(draw_below(rng, 4))) or None,
        "url": f"{API}/{change_path}",
        "page_url": f"{SITE}/{change_path}",
        "diff_url": f"{SITE}/{change_path}.diff",
        "comments_url": f"{API}/{change_path}/comments",
        "checks_url": f"{API}/{change_path}/checks",
        "author": choose_user(rng),
        "assignee": choose_user(rng) if rng.random() < 0.2 else None,
        "reviewer": choose_user(rng) if rng.random() < 0.2 else None,
        "merged_by": choose_user(rng) if merged else None,
        "labels": rng.sample(LABELS, draw_below(rng, 3)),
        "milestone": generate_milestone(choose_skewed(rng, MILESTONES)) if rng.random() < 0.15 else None,
        "source": generate_branch(
            rng, path, f"{choose_skewed(rng, WORDS)}-{change_number}", forked=rng.random() < 0.1
        ),
        "target": generate_branch(rng, path, "main", forked=rng.random() < 0.02),
        "draft": rng.random() < 0.1,
        "locked": rng.random() < 0.01,
        "mergeable": choose_skewed(rng, [True, None, False]),
        "comments": choose_skewed(rng, range(40)),
        "additions": choose_skewed(rng, range(3000)),
        "deletions": choose_skewed(rng, range(1000)),
        "created_at": format_timestamp(now - draw_below(rng, SECONDS_PER_YEAR // 12)),
        "merged_at": format_timestamp(now) if merged else None,
    }


def generate_branch(rng: Random, path: str, name: str, forked: bool) -> JsonObject:
    return {
        "name": name,
        "digest": rng.randbytes(20).hex(),
        "protected": name == "main",
        "url": f"{API}/{path}/branches/{name}",
        "pusher": choose_user(rng),
        "fork": generate_repository(rng.choice(REPOSITORIES)) if forked else None,
    }


def generate_commit(rng: Random, path: str, now: int) -> JsonObject:
    digest = rng.randbytes(20).hex()
    return {
        "digest": digest,
        "message": generate_sentence(rng, 8),
        "url": f"{API}/{path}/commits/{digest[:12]}",
        "author": choose_user(rng),
        "signed": rng.random() < 0.3,
        "files": choose_skewed(rng, range(1, 60)),
        "made_at": format_timestamp(now - draw_below(rng, SECONDS_PER_YEAR // 52)),
    }


def generate_sentence(rng: Random, max_words: int) -> str:
    return " ".join(
        [choose_skewed(rng, WORDS) for _ in range(2 + draw_below(rng, max_words - 1))]
    ).capitalize()


def choose_user(rng: Random) -> JsonObject:
    return generate_user(choose_skewed(rng, USERS))


@cache
def generate_user(index: int) -> JsonObject:
    rng = Random(index)
    handle = f"{rng.choice(WORDS)}{index % 100}"
    user_id = 1 + draw_below(rng, 90_000_000)
    return {
        "id": user_id,
        "handle": handle,
        "kind": choose_skewed(rng, ["person", "team", "bot"]),
        "url": f"{API}/u/{handle}",
        "page_url": f"{SITE}/{handle}",
        "avatar_url": f"https://img.forge.example/{user_id}",
        "keys_url": f"{API}/u/{handle}/keys",
        "repos_url": f"{API}/u/{handle}/repos",
        "staff": rng.random() < 0.01,
        "verified": rng.random() < 0.6,
        "joined_at": format_timestamp(-draw_below(rng, 10 * SECONDS_PER_YEAR)),
    }


@cache
def generate_repository(index: int) -> JsonObject:
    rng = Random(f"repository {index}")
    owner = generate_user(rng.choice(USERS))
    name = rng.choice(WORDS)
    path = f"{owner['handle']}/{name}"
    spdx = choose_skewed(rng, LICENCES)
    return {
        "id": 1 + draw_below(rng, 700_000_000),
        "name": name,
        "path": path,
        "owner": owner,
        "summary": generate_sentence(rng, 10) if rng.random() < 0.8 else None,
        "visibility": choose_skewed(rng, ["public", "private", "internal"]),
        "language": choose_skewed(rng, LANGUAGES),
        "main_branch": "main",
        "url": f"{API}/{path}",
        "page_url": f"{SITE}/{path}",
        "clone_url": f"{SITE}/{path}.git",
        **{
            f"{resource}_url": f"{API}/{path}/{resource}"
            for resource in ("issues", "changes", "tags", "hooks")
        },
        "site_url": f"https://{name}.example" if rng.random() < 0.3 else None,
        **{
            count: choose_skewed(rng, range(20_000)) for count in ("stars", "forks", "open_issues", "size_kb")
        },
        **{flag: rng.random() < 0.05 for flag in ("archived", "mirror")},
        **{flag: rng.random() < 0.8 for flag in ("has_wiki", "has_issues")},
        "topics": rng.sample(WORDS, draw_below(rng, 4)),
        "licence": {"spdx": spdx, "url": f"{API}/licences/{spdx}"} if rng.random() < 0.7 else None,
        "created_at": format_timestamp(-SECONDS_PER_YEAR - draw_below(rng, 9 * SECONDS_PER_YEAR)),
        "pushed_at": format_timestamp(-draw_below(rng, SECONDS_PER_YEAR)),
    }


@cache
def generate_milestone(index: int) -> JsonObject:
    rng = Random(f"milestone {index}")
    return {
        "id": index + 1,
        "title": f"v{draw_below(rng, 9)}.{draw_below(rng, 30)}",
        "url": f"{API}/milestones/{index + 1}",
        "creator": choose_user(rng),
        "open": rng.random() < 0.8,
        "due_at": format_timestamp(draw_below(rng, SECONDS_PER_YEAR)) if rng.random() < 0.5 else None,
    }


def generate_app(index: int) -> JsonObject:
    return {
        "id": index + 1,
        "name": WORDS[index],
        "url": f"{API}/apps/{WORDS[index]}",
        "owner": generate_user(index),
    }
