package runs

import (
	"encoding/json"

	"chatgpt-pro/internal/sign"
)

const signedAs = "run-receipt"

func (s *Store) keyring() *sign.Keyring { return sign.NewKeyring(s.home) }

// RotateKey makes a new key sign from now on, and returns its id. Earlier receipts still verify.
func (s *Store) RotateKey() (string, error) { return s.keyring().Rotate() }

// ReadyToShow settles a receipt's OK and signs it. One that is as it was published keeps its signature.
func (s *Store) ReadyToShow(receipt *Receipt) {
	receipt.OK = receipt.OK && receipt.ErrorCode == ""
	if data, err := json.Marshal(receipt); err == nil {
		if _, err := s.keyring().Verify(signedAs, data); err == nil {
			return
		}
	}
	s.sign(receipt)
}

// sign only warns of a failure: an unusable keyring must not cost an answer.
func (s *Store) sign(receipt *Receipt) {
	var err error
	if receipt.Signature, err = s.keyring().Sign(signedAs, receipt); err != nil {
		receipt.Warn("the receipt could not be signed: " + err.Error())
	}
}
