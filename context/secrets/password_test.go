package secrets

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPasswordThatReadsAsCodeIsFoundInConfigurationOnly(t *testing.T) {
	for _, value := range []string{"Blue.Heron42", "Tr0ub(4dor", "Wintergarden24?", "Kq7[vB2]x", "Maple{2019}"} {
		for name, around := range map[string]string{
			"compose.yml":            "db:\n  password: §\n",
			"application.properties": "spring.datasource.password=§",
			"my.CNF":                 "password = § # rotated\r\n",
		} {
			text := []byte(strings.ReplaceAll(around, "§", value))
			redacted, _ := NewGate().Redact(name, text)
			assert.Equal(t, strings.ReplaceAll(around, "§", "[REDACTED:password]"), string(redacted))
		}
	}
	assert.Empty(t, NewGate().Scan("a.py", []byte("password = Form.field2\n")))
}

func TestReferencesInConfigurationPass(t *testing.T) {
	for _, value := range strings.Fields(`*db2 &shared1 ${DB2} $(pw2) var.db2_login secrets.DB_2 Values.db2.password
		args[1] random_string(32) b64decode(login) ENC(c2VjcmV0MQ) ENV[DB2] [one2] Optional[str] String(128) VARCHAR(255)`) {
		assert.Empty(t, NewGate().Scan("a.yaml", []byte("password: "+value+"\n")), value)
	}
}

func TestAPasswordIsFoundAsPeoplePasteAndTypeIt(t *testing.T) {
	password := newFaker(1).password()
	for _, before := range []string{"password\u00A0=\u00A0", "password \u00A0: ", "password\uFF1A"} {
		redacted, _ := NewGate().Redact("prompt", []byte(before+`"`+password+`"`))
		assert.Equal(t, before+`"[REDACTED:password]"`, string(redacted))
	}
	assert.Empty(t, NewGate().Scan("prompt", []byte("password\uFF1A至少8个字符")))
}
