package redact_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

const (
	random = "x9Qk2LmZ7pR4tV1bN8cW3eY6"
	uuid   = "5d1c7a52-0b7e-4c36-9a41-de3000000003"
)

// Each secret stands between « and ». It must become the mask, and nothing else may change.
var secretTexts = []string{
	"password=«hunter2»",
	"user=bob,password=«hunter2»,ro=1",
	"DB_PASSWORD=«Tr0ub4dor&3,x;y» ./run",
	"PGPASSWORD=«it's9» psql && echo done",
	"export API_KEY='«two words»'; run",
	`adminPassword = "«a \"b\" c»" # rotate`,
	"PROXMOX_TOKEN_VALUE=«" + uuid + "»",
	"Authorization: PMGAPIToken=«a@pmg!t=" + uuid + "»",
	"PMG_TOKEN is a@pmg!mcp=«" + uuid + "» now",
	"Cookie: PMGAuthCookie=«PMG%3Aroot%40pam%3A66AA»; other=1",
	"the root password: «hunter2» (rotate it monthly)",
	"login bob, root password: «swordfish» and port 22",
	"Password: «correct horse battery staple»\nOwner: Bob",
	"user: bob pass: «letmein», port: 22",
	"pw:«hunter2»",
	"token:«abc123xyz»",
	"https://maps.example/tile?«key=abcdef»",
	"Passwort: «Geheim123»",
	"**Password:** `«hunter2»`",
	"**Password**: «hunter2»",
	"Password for root: «hunter2»",
	"Password (admin): «hunter2»",
	"Password:\n«hunter2»\nOwner: Bob",
	"the password is «hunter2» for now",
	"machine nas login bob password «hunter2»",
	"| root password | «Hunter2!» |",
	"#root password%3A «hunter2»",
	"API key: «" + random + "»",
	"License key: «ABCD-1234-EFGH»",
	"client_secret: «abcdef»",
	"token: «" + random + "» expires soon",
	`{"password":"«hunter2»","user":"a"}`,
	`body "{\"api_key\": \"«hunter2»\"}" was refused`,
	"{ 'secret' => '«hunter2»' }",
	"<user>bob</user><password>«two words»</password>",
	"update VM 100: -cipassword «hunter2» -cores 2",
	"update VM 100: -sshkeys «ssh-rsa%20AAAAB3» -cores 2",
	"command 'mount --password «hunter2»' failed: exit code 1",
	`["mysql","--password","«hunter2»"]`,
	"+\twpa-psk «hunter2»\n+\twpa-ssid home",
	"-\twpa-psk «two words, and more»",
	"wlan0 has wpa-psk «hunter2» set",
	"wpa_passphrase=«two words»\nchannel=6",
	"\tchap_password «swordfish»\n\tchap_user bob",
	"requirepass «swordfish»",
	"PrivateKey = «" + random + "=»\nPublicKey = " + random + "=",
	"[client.admin]\n\tkey = «AQD" + random + "==»",
	"OPENAI_KEY=«sk-" + random + "»",
	"fetching https://bob:«hunter2»@files.example/a.iso failed",
	"https://bob:«p@ss:w0rd»@files.example:8443/a@b",
	"https://bob:«pa/ss»@files.example/a",
	"redis://:«hunter2»@cache.example",
	"https://x-access-token:«hunter2»@git.example/a.git",
	"https://proxy.example/?to=https://bob:«hunter2»@files.example/a",
	"downloading https://s3.example/a.iso?«X-Amz-Credential=AKIA%2F1&X-Amz-Signature=0a1b» to /var/lib/vz",
	"command 'wget https://blob.example/a.iso?«sv=2024&sig=abc%3D»' failed",
	"see (https://cdn.example/a.iso?«e=1&h=" + random + "»), then",
	"https://sso.example/realm?client_secret=«hunter2»&x=1",
	"GET /scan/cifs?password=«hunter2»&server=a",
	"Authorization: Basic «Ym9iOmh1bnRlcjI=»",
	"-H 'X-Auth: Bearer «" + random + "»'",
	"-----BEGIN OPENSSH PRIVATE KEY-----\n«b3BlbnNzaC1rZXktdjEAAAAABG5vbmU\nAAAAEbm9uZQ==»\n-----END OPENSSH PRIVATE KEY-----\nkept on the shelf",
	"root:$y$«j9T$abcdefgh$0123456789abcdefghijkl»:19000:0:99999:7:::",
	"sshpass -p «hunter2» ssh nas",
	`sshpass -p "«two words»" ssh nas`,
	"curl -s -u bob:«hunter2» https://files.example/a",
}

// The beginning of these does not show that they are secrets.
var wholeSecretTexts = []string{
	"bad PMG:«root@pam:66AA00FF::c2ln+/==» here",
	"https://«ghp_" + random + "»@git.example/a.git",
	"id «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl» ends",
}

var harmlessTexts = []string{
	"password authentication failed for user bob",
	"Failed password for invalid user admin2 from 192.0.2.7 port 50000 ssh2",
	"pam_unix(passwd:chauthtok): password changed for root",
	"passwd: password updated successfully",
	"400 Parameter verification failed. password: value must have a minimum length of 8",
	"password: property is missing and it is not optional",
	"cat: /etc/passwd: Permission denied",
	"root : TTY=pts/0 ; PWD=/root ; USER=root ; COMMAND=/bin/ls",
	"%sudo ALL=(ALL) NOPASSWD: ALL",
	"PermitRootLogin prohibit-password\nPasswordAuthentication no",
	"Started systemd-ask-password-wall.path - Forward Password Requests to Wall Directory Watch.",
	"Password manager", "top-secret stuff", "Password: see the vault", "Password: none", "the password is required",
	"Pass 1: Checking inodes, blocks, and sizes", "pass=1", "proxy_pass http://127.0.0.1:3000;", "PCI passthrough: enabled", "bypass=always",
	"[TOTEM ] Token has not been received in 2250 ms", "token: 3000", "token_coefficient: 650",
	"the token a@pmg!mcp lacks VM.Audit", "token: a@pmg!mcp", "no such token 'monitoring2' for user 'a@pmg'", "token monitoring2 has expired",
	"tokenid=mcp", "full-tokenid: a@pmg!mcp", "invalid token value!",
	"keyboard: de", "keyctl=1,nesting=1", "key=value", "tags: env=prod;key=web", "key: cores", "sort-key=name", "pre-enrolled-keys=1",
	"wpa-key-mgmt WPA-PSK", "uses WPA2-PSK encryption",
	"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI" + random + " bob@desk",
	"public key: " + random, "Accepted publickey for root from 192.0.2.7 port 5 ssh2: RSA SHA256:" + random,
	"Host key verification failed.", "encryption-key: 1f:2e:3d:4c", "Encryption key fingerprint: 1f:2e:3d:4c", "private_key: /etc/ssl/private/a.key",
	"--keyfd=12 --crypt-mode=encrypt --repository a@pmg!pmg@192.0.2.9:store", "--keyring /etc/pmg/priv/ceph/a.keyring",
	"digest=3f786850e387550fdab836ed7e6dc881de23001b", "sha256:" + strings.Repeat("0a1b", 16),
	"UPID:node1:00001000:00002000:66000000:qmstart:100:root@pam!token:",
	"waiting for UPID:node1:00001000:00002000:66000000:imgdel:secret:a@pmg!my-token: to end",
	"1password:100/vm-100-disk-0.qcow2", "scsi0: secret:vm-100-disk-0,size=32G", "top-secret:backup/vzdump-qemu-104-2025_09_01-02_00_00.vma.zst",
	"disks of 101 vault-token: the node does not answer", "101 my-secret: last backup 3 days ago", "101 my-secret: 403, needs VM.Audit",
	"PMG::API2::Token::update failed", "update VM 100: -cipassword <hidden> -delete sshkeys",
	"pmgsh acl modify / --tokens 'a@pmg!mcp' --roles PMGAuditor", "pmgsh user token add a@pmg mcp --privsep 1", "pmgsh passwd user1@pmg",
	"set PROXMOX_TOKEN_VALUE=... and PROXMOX_REDACT_SECRETS=false", "check PROXMOX_TOKEN_NAME and PROXMOX_TOKEN_VALUE: the token is wrong",
	"use --password to set one", "--password --verbose", "password= user=bob", "if password == other",
	"PASSWORD=$DB_PASSWORD", "password=${db}", "token=$(cat /run/token)", "password: {{ vault_password }}", "secret:\n  name: web",
	`{"delete":"cipassword","cores":"2"}`, "cipassword: **********",
	"https://host.example:8006/api2/json/nodes/node1/tasks/UPID:node1:1:2:3:vzdump::root@pam:/log", "https://[2001:db8::5]:8006/a@b",
	"ssh://git@git.example:22/a.git", "docker://alpine:3@sha256:0a1b", "http://USER:<password>@proxy.example", "at https://host.example:8006, mail a@b.example",
	"https://wiki.example/index.php?title=Backup_and_Restore&oldid=12345", "https://bugs.example/show_bug.cgi?id=4242",
	"docker run --user 1000:1000 alpine", "costs $5$ or $6", "Bearer tokens are accepted",
}

func unmarked(marked string) (text, want string, secrets []string) {
	for i, part := range strings.Split(strings.ReplaceAll(marked, "»", "«"), "«") {
		if text += part; i%2 == 1 {
			part, secrets = redact.Mask, append(secrets, part)
		}
		want += part
	}
	return text, want, secrets
}

func TestFreeText(t *testing.T) {
	on, off := newRedactor(true), newRedactor(false)
	for _, marked := range append(append(secretTexts, wholeSecretTexts...), harmlessTexts...) {
		text, want, _ := unmarked(marked)
		if got := on.Text(text); got != want {
			t.Errorf("\n got %q\nwant %q", got, want)
			continue
		}
		if again := on.Text(want); again != want {
			t.Errorf("a second pass made %q of %q", again, want)
		}
		if got := on.Params("PUT /pools", url.Values{"comment": {text}}).Get("comment"); got != want {
			t.Errorf("as a parameter, %q became %q", text, got)
		}
		data, _ := json.Marshal(map[string]string{"any": text})
		for _, data := range []string{string(data), strings.ReplaceAll(string(data), "/", `\/`)} {
			var got map[string]string
			if err := json.Unmarshal(on.JSON(jsontext.Value(data)), &got); err != nil || got["any"] != want {
				t.Errorf("in JSON, %q became %q (%v)", text, got, err)
			}
		}
		if got := off.Text(text); got != text {
			t.Errorf("with redaction off, %q became %q", text, got)
		}
	}
}

func TestACutSecretIsStillHidden(t *testing.T) {
	r := newRedactor(true)
	for _, marked := range append(secretTexts, "it said «"+ownToken+"» twice") {
		text, _, secrets := unmarked(marked)
		if strings.HasPrefix(text, "<") {
			continue // An element is told from a placeholder by its closing tag.
		}
		// Fewer bytes tell little, and could be the start of any word.
		head := secrets[0][:min(len(secrets[0]), 4)]
		for limit := 4; limit < len(text); limit++ {
			if got := r.Text(shape.Shorten(text, limit)); strings.Count(got, head) > 0 && strings.Count(text, head) == 1 {
				t.Errorf("cut to %d bytes, %q became %q", limit, text, got)
				break
			}
		}
	}
}

// Each of these makes a careless search start again at every name.
func TestRepetitionDoesNotHang(t *testing.T) {
	r := newRedactor(true)
	for _, unit := range []string{"key=", `key="`, "key", "pw ", "password: a ", "://a:1", "?a://", "PMG:", "curl ", "PRIVATE KEY-----a ", "$6$", "!a", "eyJ", `"key",`, "…"} {
		text := strings.Repeat(unit, 1<<17/len(unit))
		r.Text(text)
		r.JSON(jsontext.Value(`["` + strings.ReplaceAll(text, `"`, "") + `"]`))
	}
}

// A question quotes a request's parameters, and is then redacted as a whole.
func FuzzOneParameterHidesNoOther(f *testing.F) {
	for _, marked := range append(secretTexts, harmlessTexts...) {
		text, _, _ := unmarked(marked)
		f.Add(text)
		for end := range text {
			if strings.ContainsAny(text[end:end+1], `"'=: `) {
				f.Add(text[:end+1])
			}
		}
	}
	r := newRedactor(true)
	f.Fuzz(func(t *testing.T, text string) {
		const next = ` delete="a'b@c…" force="1"]`
		shown := r.Params("PUT /pools", url.Values{"comment": {text}}).Get("comment")
		if got := r.Text(fmt.Sprintf("[comment=%q", shown) + next); !strings.HasSuffix(got, next) {
			t.Errorf("%q became %s", text, got)
		}
	})
}
