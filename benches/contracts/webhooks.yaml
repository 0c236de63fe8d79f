contract: webhooks
version: 1.0.0
description: One record is one delivery from a code host, about a proposed change.
record: Delivery
key: [delivery_id]
types:
  Id: { type: int64, min: 1 }
  Count: { type: int32, min: 0 }
  Name: { type: string, non_blank: true, max_length: 100 }
  Url: { type: string, non_blank: true, max_length: 2048 }
  Digest: { type: string, pattern: "^[0-9a-f]{40}$" }
  User:
    type: struct
    fields:
      id: Id
      handle: Name
      kind: { type: enum, values: [person, team, bot] }
      url: Url
      page_url: Url
      avatar_url: Url
      keys_url: Url
      repos_url: Url
      staff: bool
      verified: bool
      joined_at: datetime
  Repository:
    type: struct
    fields:
      id: Id
      name: Name
      path: Name
      owner: User
      summary: { type: string, max_length: 350, nullable: true }
      visibility: { type: enum, values: [public, internal, private] }
      language: { type: Name, nullable: true }
      main_branch: Name
      url: Url
      page_url: Url
      clone_url: Url
      issues_url: Url
      changes_url: Url
      tags_url: Url
      hooks_url: Url
      site_url: { type: Url, nullable: true }
      stars: Count
      forks: Count
      open_issues: Count
      size_kb: Count
      archived: bool
      mirror: bool
      has_wiki: bool
      has_issues: bool
      topics: { type: list, max_length: 20, of: Name }
      licence:
        type: struct
        nullable: true
        fields:
          spdx: Name
          url: Url
      created_at: datetime
      pushed_at: datetime
  Branch:
    type: struct
    fields:
      name: Name
      digest: Digest
      protected: bool
      url: Url
      pusher: User
      fork: { type: Repository, nullable: true }
fields:
  delivery_id: { type: string, format: uuid }
  action: { type: enum, values: [updated, opened, reviewed, merged, closed, reopened] }
  sent_at: datetime
  attempt: { type: int32, min: 1, max: 10 }
  change:
    type: struct
    fields:
      id: Id
      number: Count
      state: { type: enum, values: [open, merged, closed] }
      title: { type: string, non_blank: true, max_length: 256 }
      body: { type: string, max_length: 65536, nullable: true }
      url: Url
      page_url: Url
      diff_url: Url
      comments_url: Url
      checks_url: Url
      author: User
      assignee: { type: User, nullable: true }
      reviewer: { type: User, nullable: true }
      merged_by: { type: User, nullable: true }
      labels: { type: list, max_length: 20, of: Name }
      milestone:
        type: struct
        nullable: true
        fields:
          id: Id
          title: Name
          url: Url
          creator: User
          open: bool
          due_at: { type: datetime, nullable: true }
      source: Branch
      target: Branch
      draft: bool
      locked: bool
      mergeable: { type: bool, nullable: true }
      comments: Count
      additions: Count
      deletions: Count
      created_at: datetime
      merged_at: { type: datetime, nullable: true }
  commits:
    type: list
    table: commits
    min_length: 1
    max_length: 250
    of:
      type: struct
      rust: Commit
      fields:
        digest: Digest
        message: { type: string, non_blank: true }
        url: Url
        author: User
        signed: bool
        files: Count
        made_at: datetime
  repository: Repository
  sender: User
  app:
    type: struct
    optional: true
    fields:
      id: Id
      name: Name
      url: Url
      owner: User
