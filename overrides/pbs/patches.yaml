# yaml-language-server: $schema=../../generated/editor/patches.json
# Corrections of the vendored schemas.

- operation: GET /nodes/{node}/tasks/{upid}/log
  reason: The handler declares no result. Without one, a reply that has lost its lines would pass for a task that did nothing.
  merge: {returns: {type: array, items: {type: object, fields: {"n": {type: integer}, t: {type: string}}}}}

- operation: GET /admin/datastore/{store}/protected
  reason: The handler declares no result. Without one, a reply that has lost its content would pass for false.
  merge: {returns: {type: boolean}}
