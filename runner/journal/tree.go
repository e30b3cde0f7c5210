package journal

// Copy is the working copy of one branch or item. A dry run's has only a Path.
type Copy struct {
	// Path is the visit path of the branch or item, such as "each[2]".
	Path string `json:"path"`
	// Dir is where its tools and checks run.
	Dir string `json:"dir,omitempty"`
	// Branch is the git branch that holds its work until that has landed.
	Branch string `json:"branch,omitempty"`
	// Base is the commit that its patch is taken against.
	Base string `json:"base,omitempty"`
}

// CopyOpened says that a copy was made. It replaces any earlier one of its path.
type CopyOpened struct{ Copy }

// CopyLanded says whether a copy's patch reached the tree around its block.
type CopyLanded struct {
	Path   string `json:"path"`
	Landed bool   `json:"landed"`
	// Refused is why the patch did not apply. It is empty for one that was not tried.
	Refused string `json:"refused,omitempty"`
}

// CopyLost forgets every earlier fact under Path.
type CopyLost struct {
	Path string `json:"path"`
	Why  string `json:"why"`
}

// BranchOpened names the branch that the run commits on.
type BranchOpened struct {
	Branch string `json:"branch"`
}

// Intent comes before an act that must not be done twice.
type Intent struct {
	// Path is the visit path of a commit or a `run`, or of the copy that is to land. It is empty for the run's branch.
	Path string `json:"path"`
	// Act is "branch", "commit", "land" or "command".
	Act string `json:"act"`
	// Mark lets the port that wrote it tell, in a later life, how far the act went.
	Mark string `json:"mark"`
}

// Type implements [Entry].
func (*CopyOpened) Type() string { return "copy_opened" }

// Type implements [Entry].
func (*CopyLanded) Type() string { return "copy_landed" }

// Type implements [Entry].
func (*CopyLost) Type() string { return "copy_lost" }

// Type implements [Entry].
func (*BranchOpened) Type() string { return "branch_opened" }

// Type implements [Entry].
func (*Intent) Type() string { return "intent" }
