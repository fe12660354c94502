/* A cooperative matrix of a shape that the device does not list is undefined behaviour, which a
 * driver need not report. Intel's cards lack the usual 16 x 16. */
#include "backends/vulkan/device.h"

#include <inttypes.h>

enum { USE_A, USE_B }; /* any other is an accumulator */
enum { MATRIX_PROPERTIES_TYPE = 1000506001, FLEXIBLE_DIMENSIONS = 1, MOST_SHAPES = 256 };

/* Negative if the driver does not give the whole list. */
static int list_shapes(const vulkan_device *dev, matrix_shape *shapes) {
    tl_error ignored;
    matrix_shape_query *query = (matrix_shape_query *)vk.GetInstanceProcAddr(
        vulkan_instance(dev->sanitize, &ignored),
        "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR");
    uint32_t count = MOST_SHAPES;
    for (uint32_t i = 0; i < count; i++)
        shapes[i] = (matrix_shape){.type = (VkStructureType)MATRIX_PROPERTIES_TYPE};
    return query && query(dev->adapter.physical, &count, shapes) == VK_SUCCESS ? (int)count : -1;
}

static bool is_listed(const matrix_shape *shapes, int count, uint64_t rows, uint64_t columns,
                      uint64_t use) {
    for (const matrix_shape *s = shapes; s < shapes + count; s++)
        if (rows == (use == USE_B ? s->k : s->m) && columns == (use == USE_A ? s->k : s->n))
            return true;
    return false;
}

bool vulkan_matrices_check(const vulkan_device *dev, const spirv_module *module, tl_error *err) {
    const vulkan_features *features = &dev->adapter.features;
    if (!features->present[FEATURES_MATRIX] || features->present[FEATURES_MATRIX_NV] ||
        features->groups[FEATURES_MATRIX_2].flags[FLEXIBLE_DIMENSIONS])
        return true;
    matrix_shape shapes[MOST_SHAPES];
    int count = list_shapes(dev, shapes);
    SPIRV_EACH(at, module) {
        if (count < 0 || spirv_op(at) != SPIRV_OP_TYPE_COOPERATIVE_MATRIX)
            continue;
        const spirv_id *rows = spirv_operand(module, at, 4),
                       *columns = spirv_operand(module, at, 5), *use = spirv_operand(module, at, 6);
        if (rows->has_value && columns->has_value && use->has_value &&
            !is_listed(shapes, count, rows->value, columns->value, use->value))
            return error_set_kind(err, ERROR_UNSUPPORTED,
                                  "the device lacks cooperative matrices of %" PRIu64 " x %" PRIu64,
                                  rows->value, columns->value);
    }
    return true;
}
