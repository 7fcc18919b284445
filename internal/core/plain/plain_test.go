package plain

import "testing"

func TestText(t *testing.T) {
	for given, want := range map[string]string{
		"Žofie 囲碁 👩\u200d💻": "Žofie 囲碁 👩\u200d💻", "\x1b[2J\a\r\n": "␛[2J␇␍␊", "\u009b31m\u202eabc\xff": "�31m�abc�",
	} {
		if got := Text(given); got != want {
			t.Errorf("%q gives %q", given, got)
		}
	}
	if got := Cut("a囲碁", 5); got != "a囲" {
		t.Errorf("Cut gives %q", got)
	}
}
