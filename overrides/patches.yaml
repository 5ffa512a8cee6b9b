# yaml-language-server: $schema=../generated/editor/patches.json
# Corrections to apispec/, each a JSON merge patch for one operation.
# A patch that no longer changes anything fails generation, so that it is removed.

- operation: GET /cluster/nextid
  reason: The id is declared as an integer and arrives as a string.
  merge: {returns: {type: string}}

- operation: GET /nodes/{node}/storage/{storage}/content
  reason: Every row tells its content type and a backup its guest type, yet neither is declared.
  merge:
    returns: {items: {fields: {content: {type: string}, subtype: {type: string, optional: true}}}}
