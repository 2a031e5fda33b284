package compliance

import (
	"cmp"
	"fmt"
	"strings"

	"gorm.io/gorm"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// Signature returns how followers are told of an actor today, whose name it takes as the audit log has it:
// by their login's name and licence number, or else as Firm.Signature says. Store it with what they publish.
func (g *Gate) Signature(db *gorm.DB, actor string) (string, error) {
	switch member, err := memberNamed(db, actor); {
	case err != nil:
		return "", err
	case member.Name == "":
		return g.Wording.firm.Signature(actor), nil
	default:
		return signatureOf(member), nil
	}
}

// Byline returns how staff are shown an actor: by name and licence number, or as the audit log has it if they have none.
func Byline(db *gorm.DB, actor string) (string, error) {
	member, err := memberNamed(db, actor)
	return cmp.Or(signatureOf(member), actor), err
}

// LicensedSignature is Signature for the author of a view. It refuses anyone without a name and a licence number.
func (g *Gate) LicensedSignature(db *gorm.DB, actor string) (string, error) {
	member, err := memberNamed(db, actor)
	if err == nil && member.Licence == "" {
		err = fault.Refused.New("byline_needed", "", "a view carries its author's name and licence number; "+
			"ask an admin to set yours on the Staff page, or with `wxadvisor staff set-name`")
	}
	return signatureOf(member), err
}

func memberNamed(db *gorm.DB, actor string) (model.StaffMember, error) {
	login, isStaff := strings.CutPrefix(actor, "staff:")
	if !isStaff {
		return model.StaffMember{}, nil
	}
	return model.First[model.StaffMember](db.Select("name", "licence").Where("login = ?", login))
}

func signatureOf(member model.StaffMember) string {
	if member.Licence == "" {
		return member.Name
	}
	return fmt.Sprintf("%s，登记编号 %s", member.Name, member.Licence)
}
