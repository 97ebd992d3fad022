# The labelled pages that `make train` learns from.
WCXB ?= ../shared/wcxb

.PHONY: run test lint train evaluate late-content

run:
	@scripts/prepare.sh run
	cargo run --release --locked -- serve $(ARGS)

test:
	@scripts/prepare.sh test
	cargo test --locked $(ARGS)

lint:
	@scripts/prepare.sh lint
	scripts/lint.sh $(ARGS)

train:
	@scripts/prepare.sh build
	cargo run --profile quick --example train -- fit $(WCXB) src/extract/content/model.bin

evaluate:
	@scripts/prepare.sh run
	cargo build --release --locked
	evals/run.py -- $(ARGS)

late-content:
	@scripts/prepare.sh test
	cargo test --locked --test integration a_thousand_reads -- --ignored --nocapture
