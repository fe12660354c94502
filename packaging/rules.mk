# Installing and packaging; the Makefile includes this. See docs/install.md.
PREFIX ?= /usr/local
VERSION = $(shell sed -n 's/.*TLBENCH_VERSION "\(.*\)"/\1/p' base/version.h)
# Debian's zsh looks in another folder under /usr than under /usr/local.
ZSH_FOLDER ?= share/zsh/$(if $(and $(filter /usr,$(PREFIX)),$(wildcard /etc/debian_version)),vendor-completions,site-functions)

GENERATED = $(addprefix $(BUILD)/share/tlbench.,man bash zsh)
DOCUMENTS = README.md LICENSE $(wildcard docs/*.md docs/*/*.* docs/*.png examples/*.* \
                                         examples/*/*.* examples/*/*/*.* results/*.sql)
# SOURCE:DESTINATION, under the prefix.
INSTALLED = $(BUILD)/tlbench:bin/tlbench \
            packaging/tlbench-install:bin/tlbench-install \
            packaging/tlbench-install-nvrtc:bin/tlbench-install-nvrtc \
            $(foreach file,$(wildcard include/*.h),$(file):$(file)) \
            reference/op.h:include/tlbench/op.h \
            packaging/cmake/tlbench-config.cmake:share/cmake/tlbench/tlbench-config.cmake \
            $(BUILD)/share/tlbench.man:share/man/man1/tlbench.1 \
            $(BUILD)/share/tlbench.bash:share/bash-completion/completions/tlbench \
            $(BUILD)/share/tlbench.zsh:$(ZSH_FOLDER)/_tlbench \
            $(foreach file,$(sort $(DOCUMENTS)),$(file):share/doc/tlbench/$(file))

.PHONY: install uninstall dist deb
# Through the environment, so that no character of a path means anything to the shell.
install uninstall: export ROOT = $(DESTDIR)$(PREFIX)

$(GENERATED): $(BUILD)/share/tlbench.%: $(BUILD)/tlbench
	@mkdir -p $(@D)
	$< print $* >$@

install: $(BUILD)/tlbench $(GENERATED)
	@for pair in $(INSTALLED); do \
	    case $$pair in *:bin/*) mode=755 ;; *) mode=644 ;; esac; \
	    install -D -m $$mode "$${pair%:*}" "$$ROOT/$${pair##*:}" || exit; \
	done
	@echo "Installed $$ROOT/bin/tlbench"

uninstall:
	@for pair in $(INSTALLED); do rm -f "$$ROOT/$${pair##*:}" || exit; done
	@for folder in "$$ROOT/include/tlbench" "$$ROOT/share/cmake/tlbench" "$$ROOT/share/doc/tlbench"; do \
	    [ ! -d "$$folder" ] || find "$$folder" -depth -type d -empty -delete || exit; \
	done

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=tlbench-$(VERSION)/ --output=$(BUILD)/tlbench-$(VERSION).tar.gz HEAD

deb: $(BUILD)/tlbench $(GENERATED)
	rm -rf $(BUILD)/deb
	$(MAKE) -s install DESTDIR=$(BUILD)/deb/debian/tlbench PREFIX=/usr >/dev/null
	packaging/make-deb $(BUILD)/deb $(VERSION) $(BUILD)
