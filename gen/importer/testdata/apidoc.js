// An invented API in the shape of Proxmox's description.
const apiSchema = [
  {"path": "/widgets", "text": "widgets", "leaf": 0,
   "info": {
    "GET": {"method": "GET", "name": "list", "description": "PROSE", "allowtoken": 1,
      "parameters": {"additionalProperties": 0},
      "permissions": {"user": "all", "description": "PROSE"},
      "returns": {"type": "array", "links": [{"rel": "child", "href": "{id}"}], "items": {"type": "object", "properties": {
        "id": {"type": "integer", "minimum": 1, "title": "PROSE"},
        "extra": {"type": "any", "optional": "1"},
        "usage": {"type": "object", "additionalProperties": {"type": "number", "renderer": "bytes"}}}}}},
    "POST": {"method": "POST", "name": "create", "allowtoken": 0, "protected": 1, "proxyto": "node",
      "parameters": {"additionalProperties": 0, "properties": {
        "node": {"type": "string", "format": "pve-node", "default": "nodename", "typetext": "PROSE"},
        "size": {"type": "integer", "minimum": "1", "maximum": 1e6, "optional": "1", "default": "PROSE here"},
        "mode": {"type": "string", "enum": ["slow", "fast"], "default": "fast", "optional": 1},
        "quiet": {"type": "boolean", "default": "yes", "optional": 1, "requires": "mode", "enum": null},
        "label": {"type": "string", "pattern": "(?^i:[a-z]{,8})", "default": null, "optional": 1, "maxLength": 8},
        "keys": {"type": "string", "pattern": "[a-z]{0,4096}", "optional": 1},
        "lane[n]": {"type": "string", "optional": 1},
        "net[n]": {"type": "string", "optional": 1, "format": {
          "model": {"type": "string", "default_key": 1, "enum": ["thin"], "format_description": "PROSE"},
          "thin": {"alias": "mac", "keyAlias": "model"},
          "mac": {"type": "string", "optional": 1, "verbose_description": "PROSE"}}},
        "ports": {"type": "array", "type-property": "mode", "oneOf": [
          {"instance-types": ["slow"], "type": "array", "optional": 1, "items": {"type": "string"}},
          {"instance-types": ["fast"], "type": "array", "optional": 1, "items": {"type": "integer"}}]}}},
      "permissions": {"check": ["and",
        ["perm", "/widgets", "Widget.Make"],
        ["or", ["perm", "/pool/{pool}", ["A.B", "A.C"], "any", 1, "require_param", "pool"], ["perm-modify", "{path}"],
         [["userid-param", "self"]], ["userid-group", ["User.Modify"], "groups_param", "create"]]]},
      "returns": {"type": "null"}}},
   "children": [
    {"path": "/widgets/{id}", "text": "{id}", "leaf": 1, "info": {
      "DELETE": {"parameters": {"type": "object"}, "returns": {"type": "string"}},
      "PUT": {"permissions": {"user": "world", "description": "PROSE"}, "returns": {"type": "null"},
        "parameters": {"allOf": [
          {"additionalProperties": 0, "properties": {"id": {"type": "integer"}}},
          {"type-property": "type", "type-property-schema": {"type": "string", "enum": ["round", "square"]}, "oneOf": [
            {"instance-type": "round", "additionalProperties": 0, "properties": {
              "note": {"type": "string", "optional": 1}, "radius": {"type": "number"}, "paint": {"type": "string", "enum": ["red"]}}},
            {"instance-type": "square", "additionalProperties": 0, "properties": {
              "note": {"type": "string", "optional": 1}, "paint": {"type": "string", "enum": ["blue"], "optional": 1}}}]}]}}}}]}
]
;

let viewer = ["code", that.isNot(JSON)];
