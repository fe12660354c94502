#include "backends/shared/cxx/cxx.h"

#include <elf.h>
#include <string.h>

bool elf_is(const text *file) {
    return file->length >= sizeof(Elf64_Ehdr) && memcmp(file->data, ELFMAG, SELFMAG) == 0 &&
           file->data[EI_CLASS] == ELFCLASS64;
}

static bool cut(const text *file, uint64_t offset, uint64_t size, byte_span *out) {
    if (offset > file->length || size > file->length - offset)
        return false;
    *out = (byte_span){(const unsigned char *)file->data + offset, size};
    return true;
}

static bool read_section(const text *file, const Elf64_Ehdr *head, size_t index,
                         Elf64_Shdr *section, byte_span *bytes) {
    byte_span table;
    if (index >= head->e_shnum ||
        !cut(file, head->e_shoff, head->e_shnum * sizeof(*section), &table))
        return false;
    memcpy(section, table.data + index * sizeof(*section), sizeof(*section));
    /* NVIDIA has section types of its own that take no room in the file. */
    if (section->sh_type == SHT_NOBITS || !cut(file, section->sh_offset, section->sh_size, bytes))
        *bytes = (byte_span){table.data, 0};
    return true;
}

const char *elf_string(byte_span table, size_t offset) {
    bool ends = offset < table.size && memchr(table.data + offset, 0, table.size - offset);
    return ends ? (const char *)table.data + offset : "";
}

bool elf_section_at(const text *file, size_t index, elf_section *out) {
    if (!elf_is(file))
        return false;
    Elf64_Ehdr head;
    Elf64_Shdr section;
    byte_span names;
    memcpy(&head, file->data, sizeof(head));
    if (!read_section(file, &head, head.e_shstrndx, &section, &names) ||
        !read_section(file, &head, index, &section, &out->bytes))
        return false;
    out->name = elf_string(names, section.sh_name);
    out->type = section.sh_type;
    out->link = section.sh_link;
    return true;
}

bool elf_section_named(const text *file, const char *name, elf_section *out) {
    for (size_t i = 0; elf_section_at(file, i, out); i++)
        if (string_equal(out->name, name))
            return true;
    return false;
}
