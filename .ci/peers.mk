# `make peer-test` checks robomem against other projects' real code. Their pins conflict, so each
# gets an environment in $(PEERS). That downloads several GB, and LeRobot needs Python 3.12.
PEERS ?= .venv/peers
PYTHON_312 ?= python3.12
PEER_NAMES := lerobot lerobot-0.6 lerobot-0.3 vla-eval openpi rlds ray
python_of = $(abspath $(PEERS))/$(1)/bin/python

needs_lerobot := "lerobot[dataset]==0.7.1" --editable .
needs_lerobot-0.6 := "lerobot[dataset]==0.6.1" --editable .
needs_lerobot-0.3 := lerobot==0.3.3 "av>=15,<16"
needs_vla-eval := vla-eval --editable .
needs_openpi := openpi-client typing_extensions
needs_rlds := --editable ".[rlds]"
needs_ray := --constraint requirements.lock --editable ".[dev,learn,ray]"

# Every test file that reads one of the variables below.
tests_of = $(shell grep -rlE --include='test_*.py' '$(1)_PYTHON' tests)

peer-test: test-packages .venv/.installed-dev $(PEER_NAMES:%=$(PEERS)/%/.installed)
	LEROBOT_PYTHON=$(call python_of,lerobot) LEROBOT_V2_PYTHON=$(call python_of,lerobot-0.3) \
	VLA_EVAL_PYTHON=$(call python_of,vla-eval) OPENPI_PYTHON=$(call python_of,openpi) \
	RLDS_PYTHON=$(call python_of,rlds) \
	$(BIN)/pytest $(call tests_of,(LEROBOT|LEROBOT_V2|VLA_EVAL|OPENPI|RLDS))
	LEROBOT_PYTHON=$(call python_of,lerobot-0.6) $(BIN)/pytest $(call tests_of,LEROBOT)
	$(call python_of,ray) -m pytest tests/jobs/test_ray_pool.py

$(PEERS)/%/.installed: pyproject.toml .ci/peers.mk
	$(if $(filter lerobot lerobot-0.6,$*),$(PYTHON_312),$(PYTHON)) -m venv $(@D)
	$(@D)/bin/pip install --quiet $(needs_$*)
	touch $@
