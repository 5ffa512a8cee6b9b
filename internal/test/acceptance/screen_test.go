package acceptance

import (
	"bytes"
	"fmt"
	"image/png"
	"net/http"
)

func (g guest) startWithDisplay(display string) guest {
	g.set(form{"vga": display, "serial0": "socket"})
	g.t.do("start_vm", g.args(nil))
	return g
}

// showsAPicture waits until the VM's firmware has drawn something, and holds the picture to what the answer says of it.
func (g guest) showsAPicture() {
	t := g.t
	var shot answer
	t.eventually("the screen is not blank", func() bool {
		shot = t.read("get_vm_screenshot", g.args(nil))
		return !shot.Get("remark").Exists()
	})
	if len(shot.images) != 1 {
		t.fatalf("the answer has %d images: %s", len(shot.images), shot)
	}
	picture, err := png.Decode(bytes.NewReader(shot.images[0].Data))
	t.must(err)
	t.same("the size of the picture", fmt.Sprint(picture.Bounds().Dx(), "x", picture.Bounds().Dy()), shot.Get("picture"))
	t.same("the node in the answer", shot.Get("node"), g.node())
}

func screenshot(t *trial) {
	g := t.create(vm, nil)
	t.step("a stopped VM shows nothing", func() { t.fails("get_vm_screenshot", g.args(nil), "is stopped") })
	t.step("a running one shows its firmware", func() {
		g.startWithDisplay("std").showsAPicture()
	})
	t.step("the console is closed, and its ticket is in no record", func() {
		t.eventually("the console's task has ended well", func() bool {
			return t.get("/cluster/tasks").Get(fmt.Sprintf(`#(type=="vncproxy")#|#(id=="%d").status`, g.id)).Str == "OK"
		})
		t.contains("the audit log", t.audited(), "/vncwebsocket")
		t.lacks("the audit log", t.audited(), "PVEVNC")
	})
	t.step("write_api cannot open a console", func() {
		t.fails("write_api", args{"method": http.MethodPost, "path": g.path() + "/vncproxy"}, "denied at every level")
	})
	t.step("a display that is only pending changes nothing", func() {
		g.set(form{"vga": "none"})
		t.same("the display in force", g.setting("vga"), "std")
		g.showsAPicture()
	})
	t.step("a serial port, or no display", func() {
		t.fails("get_vm_screenshot", t.create(vm, nil).startWithDisplay("serial0").args(nil), "serial port")
		t.fails("get_vm_screenshot", t.create(vm, nil).startWithDisplay("none").args(nil), "without a display")
	})
	// One of the two is not the node that answers.
	t.step("a VM on a second node", func() {
		t.create(vm, args{"node": t.needsSecondNode()}).startWithDisplay("std").showsAPicture()
	})
}
