package project

import "github.com/combo-flows/combo/check"

// Pipelines returns a result, with its one fault, for each file left in a `pipelines` folder.
func (p *Project) Pipelines() ([]*check.Result, error) { return p.withPipelines(nil) }
