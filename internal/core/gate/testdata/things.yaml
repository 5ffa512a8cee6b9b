# The catalog of an invented product. The tests add each schema's method, path and path values.
GET /version:
  policy: {tier: read}
  versions: [{majors: [2, 3], schema: {}}]

GET /things:
  policy: {tier: read}
  versions: [{majors: [2, 3], schema: {returns: {type: array}}}]

GET /things/{id}:
  policy:
    tier: read
    raise: [deep]
    refuse: [console]
    needs_if: {agent: [inside]}
    unredactable: [raw]
  versions:
    - majors: [2, 3]
      schema:
        params:
          note: {type: string, optional: true}
          deep: {type: boolean, optional: true}
          console: {type: boolean, optional: true}
          inside: {type: boolean, optional: true}
          raw: {type: boolean, optional: true}
        returns: {type: object, fields: {name: {type: string}}}

GET /things/{id}/labels:
  policy: {tier: read}
  versions: [{majors: [2, 3], schema: {returns: {type: object, fields: {colour: {type: string, optional: true}}}}}]

GET /things/{id}/ping:
  policy: {tier: read}
  versions: [{majors: [2, 3], schema: {returns: {type: "null"}}}]

GET /things/{id}/file:
  policy: {tier: all, work_of: {read_file: true}}
  versions: [{majors: [2, 3], schema: {}}]

GET /things/{id}/wipe:
  policy: {summary: Wipe a thing, writes: true, tier: all, destructive: [all=1], loses: its content is gone, work_of: {wipe_thing: true}}
  versions: [{majors: [2, 3], schema: {params: {all: {type: boolean, optional: true}}, returns: {type: string}}}]

GET /misfiled:
  policy: {writes: true, tier: read}
  versions: [{majors: [2, 3], schema: {}}]

GET /report:
  policy: {tier: read, unredactable: true}
  versions: [{majors: [2, 3], schema: {}}]

PUT /things/{id}:
  policy:
    summary: Change a thing
    tier: lifecycle
    allow: [name, size, note, pin, licence, keys, delete]
    raise: [owner]
    refuse: [script]
    ascii: [name]
    work_of: {edit_thing: true, drop_part: [delete]}
  unreviewed_params: [novel]
  versions:
    - majors: [2, 3]
      schema:
        params:
          name: {type: string, optional: true}
          size: {type: integer, optional: true, minimum: 1}
          note: {type: string, optional: true}
          pin: {type: string, optional: true}
          licence: {type: string, optional: true}
          keys: {type: string, optional: true, format: urlencoded}
          delete: {type: string, optional: true}
          owner: {type: string, optional: true}
          script: {type: string, optional: true}
          novel: {type: string, optional: true}
          unlisted: {type: string, optional: true}

DELETE /things/{id}:
  policy: {summary: Delete a thing, tier: all, destructive: true, loses: the thing is gone}
  versions: [{majors: [2, 3], schema: {params: {purge: {type: boolean, optional: true}}}}]

DELETE /things/{id}/cache:
  policy: {tier: lifecycle}
  versions: [{majors: [2, 3], schema: {}}]

POST /things:
  policy: {tier: lifecycle}
  versions: [{majors: [2, 3], schema: {}}]

POST /things/{id}/stop:
  policy: {tier: lifecycle}
  versions: [{majors: [2, 3], schema: {returns: {type: string}}}]

POST /things/{id}/halt:
  policy:
    tier: lifecycle
    allow: [force, timeout]
    defaults: {timeout: "60"}
    destructive: [force=1]
    loses: unsaved work is lost
    amounts_to: {"POST /things/{id}/stop": [force=1]}
    preflight: [look]
  versions:
    - majors: [2, 3]
      schema:
        params:
          force: {type: boolean, optional: true}
          timeout: {type: integer, optional: true}

POST /things/{id}/move:
  policy:
    tier: lifecycle
    allow: [target]
    raise: [owner]
    refuse: [script]
    preflight: [look]
  versions:
    - majors: [2, 3]
      schema:
        params:
          target: {type: string, optional: true}
          owner: {type: string, optional: true}
          script: {type: string, optional: true}

POST /things/{id}/run:
  policy: {tier: all, needs: agent}
  versions: [{majors: [2, 3], schema: {}}]

POST /shell:
  policy: {denied: opens a shell}
  versions: [{majors: [2, 3], schema: {}}]

POST /unreviewed:
  versions: [{majors: [2, 3], schema: {}}]

POST /misfiled:
  policy: {tier: read}
  versions: [{majors: [2, 3], schema: {}}]

POST /modern:
  policy: {tier: all}
  versions: [{majors: [3], schema: {}}]

POST /tune:
  policy: {tier: all}
  versions:
    - {majors: [3], schema: {params: {level: {type: integer, optional: true}, turbo: {type: boolean, optional: true}}}}
    - {majors: [2], schema: {params: {level: {type: integer, optional: true}, choke: {type: boolean, optional: true}}}}
