// An invented API in the dialect of Proxmox Backup Server.
var apiSchema = [
  {"path": "/", "text": "/", "expanded": true,
   "info": {"GET": {"description": "Directory index.", "method": "GET", "parameters": {"additionalProperties": true}, "returns": {"type": "null"}}},
   "children": [
    {"path": "/vaults", "text": "vaults", "leaf": 0,
     "info": {
      "GET": {"description": "PROSE", "method": "GET", "unstable": true,
       "permissions": {"user": "all", "description": "PROSE"},
       "parameters": {"additionalProperties": false},
       "returns": {"type": "array", "items": {"type": "object", "properties": {
        "vault": {"type": "string", "pattern": "/^[a-z]+$/"},
        "door": {"type": "object", "optional": 1, "typeProperty": "kind", "typeSchema": {"type": "string"}, "oneOf": [
         {"title": "wheel", "type": "object", "properties": {"turns": {"type": "integer"}}},
         {"title": "key", "type": "string"}]}}}}},
      "POST": {"description": "PROSE", "method": "POST", "unstable": false,
       "permissions": {"and": [
        {"check": {"path": ["vault", "{vault}"], "privs": ["Vault.Build", "Vault.Fill"], "partial": false}},
        {"or": [{"userParam": "userid"}, {"check": {"path": [], "privs": ["Keys.Lend", "Keys.Own"], "partial": true}}]}]},
       "parameters": {"additionalProperties": false, "properties": {
        "vault": {"type": "string", "description": "PROSE", "pattern": "/^[a-z]+$/", "maxLength": 8},
        "userid": {"type": "string", "optional": 1},
        "sealed": {"type": "boolean", "optional": 1, "default": false},
        "shelves": {"type": "string", "optional": 1, "format": {"type": "array", "description": "PROSE", "items": {"type": "integer"}}},
        "lock": {"type": "string", "optional": 1, "format": {"type": "object", "description": "PROSE", "additionalProperties": false, "default_key": "kind",
         "properties": {"kind": {"type": "string", "enum": ["key", "wheel"]}, "code": {"type": "string", "optional": 1, "pattern": "/^\\d{4}$/"}}}}}},
       "returns": {"type": "null"}}},
     "children": [
      {"path": "/vaults/{vault}/ledger", "text": "ledger", "leaf": 1,
       "info": {"GET": {"description": "PROSE", "method": "DOWNLOAD", "parameters": {"additionalProperties": true}, "returns": {"type": "null"}}}}]}]},
  {"path": "/chute/_upgrade_", "text": "chute", "children": [
   {"path": "/chute/_upgrade_/drop", "info": {"POST": {"method": "UPLOAD"}}}]}
];
