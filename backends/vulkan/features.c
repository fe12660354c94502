#include "backends/vulkan/features.h"

#include <stdlib.h>
#include <string.h>

#define TYPE(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

static const struct {
    const char *extension;
    uint32_t type; /* of its feature structure, or 0. A number where the headers may lack it */
    bool in_vulkan_1_3;
} GROUPS[FEATURES_COUNT] = {
    [FEATURES_SIZE_CONTROL] = {"VK_EXT_subgroup_size_control", TYPE(SUBGROUP_SIZE_CONTROL_FEATURES),
                               true},
    [FEATURES_MAINTENANCE_4] = {"VK_KHR_maintenance4", TYPE(MAINTENANCE_4_FEATURES), true},
    [FEATURES_DOT_PRODUCT] = {"VK_KHR_shader_integer_dot_product",
                              TYPE(SHADER_INTEGER_DOT_PRODUCT_FEATURES), true},
    [FEATURES_ZEROED_SHARED] = {"VK_KHR_zero_initialize_workgroup_memory",
                                TYPE(ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES), true},
    [FEATURES_SHARED_LAYOUT] = {"VK_KHR_workgroup_memory_explicit_layout",
                                TYPE(WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR), false},
    [FEATURES_UNIFORM_CONTROL_FLOW] = {"VK_KHR_shader_subgroup_uniform_control_flow",
                                       TYPE(SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR),
                                       false},
    [FEATURES_ATOMIC_FLOAT] = {"VK_EXT_shader_atomic_float", TYPE(SHADER_ATOMIC_FLOAT_FEATURES_EXT),
                               false},
    [FEATURES_ATOMIC_FLOAT_2] = {"VK_EXT_shader_atomic_float2",
                                 TYPE(SHADER_ATOMIC_FLOAT_2_FEATURES_EXT), false},
    [FEATURES_CLOCK] = {"VK_KHR_shader_clock", TYPE(SHADER_CLOCK_FEATURES_KHR), false},
    [FEATURES_SM_BUILTINS] = {"VK_NV_shader_sm_builtins", TYPE(SHADER_SM_BUILTINS_FEATURES_NV),
                              false},
    [FEATURES_MATRIX_NV] = {"VK_NV_cooperative_matrix", TYPE(COOPERATIVE_MATRIX_FEATURES_NV),
                            false},
    [FEATURES_MATRIX] = {"VK_KHR_cooperative_matrix", 1000506000, false},
    [FEATURES_MATRIX_2] = {"VK_NV_cooperative_matrix2", 1000593000, false},
    [FEATURES_BFLOAT16] = {"VK_KHR_shader_bfloat16", 1000141000, false},
    [FEATURES_ROTATE] = {"VK_KHR_shader_subgroup_rotate", 1000416000, false},
    [FEATURES_RECONVERGENCE] = {"VK_KHR_shader_maximal_reconvergence", 1000434000, false},
    [FEATURES_EXPECT] = {"VK_KHR_shader_expect_assume", 1000544000, false},
    [FEATURES_FLOAT_CONTROLS_2] = {"VK_KHR_shader_float_controls2", 1000528000, false},
    [FEATURES_REPLICATED] = {"VK_EXT_shader_replicated_composites", 1000564000, false},
    [FEATURES_NON_SEMANTIC] = {"VK_KHR_shader_non_semantic_info", 0, true},
    [FEATURES_BALLOT] = {"VK_EXT_shader_subgroup_ballot", 0, false},
    [FEATURES_VOTE] = {"VK_EXT_shader_subgroup_vote", 0, false},
    [FEATURES_PARTITIONED] = {"VK_NV_shader_subgroup_partitioned", 0, false},
    [FEATURES_AMD_CORES] = {"VK_AMD_shader_core_properties", 0, false},
    [FEATURES_STATISTICS] = {"VK_KHR_pipeline_executable_properties",
                             TYPE(PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR), false},
};

/* A SPIR-V capability is there if any of its rows is. */
typedef struct {
    uint32_t number;      /* by name, unless it is newer than Debian 12's header */
    uint32_t subgroup_op; /* the bit that gives it, or 0 */
    size_t offset;        /* else the flag in vulkan_features */
    const char *name;
} capability;

#define CORE(flag) 0, offsetof(vulkan_features, core.features.flag), #flag
#define V11(flag) 0, offsetof(vulkan_features, v11.flag), #flag
#define V12(flag) 0, offsetof(vulkan_features, v12.flag), #flag
#define FLAG(group, index, name)                                                                   \
    0, offsetof(vulkan_features, groups[FEATURES_##group].flags[index]), name
#define HAS(group, name) 0, offsetof(vulkan_features, present[FEATURES_##group]), name
#define SUBGROUP(bit, name) VK_SUBGROUP_FEATURE_##bit, 0, name " subgroup operations"

static const capability CAPABILITIES[] = {
    {SpvCapabilityFloat16, V12(shaderFloat16)},
    {SpvCapabilityFloat64, CORE(shaderFloat64)},
    {SpvCapabilityInt64, CORE(shaderInt64)},
    {SpvCapabilityInt64Atomics, V12(shaderBufferInt64Atomics)},
    {SpvCapabilityInt64Atomics, V12(shaderSharedInt64Atomics)},
    {SpvCapabilityInt16, CORE(shaderInt16)},
    {SpvCapabilityInt8, V12(shaderInt8)},
    {SpvCapabilityGroupNonUniform, SUBGROUP(BASIC_BIT, "basic")},
    {SpvCapabilityGroupNonUniformVote, SUBGROUP(VOTE_BIT, "vote")},
    {SpvCapabilityGroupNonUniformArithmetic, SUBGROUP(ARITHMETIC_BIT, "arithmetic")},
    {SpvCapabilityGroupNonUniformBallot, SUBGROUP(BALLOT_BIT, "ballot")},
    {SpvCapabilityGroupNonUniformShuffle, SUBGROUP(SHUFFLE_BIT, "shuffle")},
    {SpvCapabilityGroupNonUniformShuffleRelative,
     SUBGROUP(SHUFFLE_RELATIVE_BIT, "relative shuffle")},
    {SpvCapabilityGroupNonUniformClustered, SUBGROUP(CLUSTERED_BIT, "clustered")},
    {SpvCapabilityGroupNonUniformQuad, SUBGROUP(QUAD_BIT, "quad")},
    {SpvCapabilitySubgroupBallotKHR, HAS(BALLOT, "VK_EXT_shader_subgroup_ballot")},
    {SpvCapabilityWorkgroupMemoryExplicitLayoutKHR,
     FLAG(SHARED_LAYOUT, 0, "workgroupMemoryExplicitLayout")},
    {SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR,
     FLAG(SHARED_LAYOUT, 2, "workgroupMemoryExplicitLayout8BitAccess")},
    {SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR,
     FLAG(SHARED_LAYOUT, 3, "workgroupMemoryExplicitLayout16BitAccess")},
    {SpvCapabilitySubgroupVoteKHR, HAS(VOTE, "VK_EXT_shader_subgroup_vote")},
    {SpvCapabilityStorageBuffer16BitAccess, V11(storageBuffer16BitAccess)},
    {SpvCapabilityStorageUniform16, V11(uniformAndStorageBuffer16BitAccess)},
    {SpvCapabilityStoragePushConstant16, V11(storagePushConstant16)},
    {SpvCapabilityVariablePointersStorageBuffer, V11(variablePointersStorageBuffer)},
    {SpvCapabilityVariablePointers, V11(variablePointers)},
    {SpvCapabilityStorageBuffer8BitAccess, V12(storageBuffer8BitAccess)},
    {SpvCapabilityUniformAndStorageBuffer8BitAccess, V12(uniformAndStorageBuffer8BitAccess)},
    {SpvCapabilityStoragePushConstant8, V12(storagePushConstant8)},
    {SpvCapabilityShaderClockKHR, HAS(CLOCK, "VK_KHR_shader_clock")},
    {5116, FLAG(BFLOAT16, 0, "shaderBFloat16Type")},
    {5117, FLAG(BFLOAT16, 1, "shaderBFloat16DotProduct")},
    {5118, FLAG(BFLOAT16, 2, "shaderBFloat16CooperativeMatrix")},
    {SpvCapabilityGroupNonUniformPartitionedNV, SUBGROUP(PARTITIONED_BIT_NV, "partitioned")},
    {SpvCapabilityRuntimeDescriptorArray, V12(runtimeDescriptorArray)},
    {SpvCapabilityVulkanMemoryModel, V12(vulkanMemoryModel)},
    {SpvCapabilityVulkanMemoryModelDeviceScope, V12(vulkanMemoryModelDeviceScope)},
    {SpvCapabilityPhysicalStorageBufferAddresses, V12(bufferDeviceAddress)},
    {SpvCapabilityCooperativeMatrixNV, FLAG(MATRIX_NV, 0, "VK_NV_cooperative_matrix")},
    {SpvCapabilityShaderSMBuiltinsNV, FLAG(SM_BUILTINS, 0, "shaderSMBuiltins")},
    {5430, FLAG(MATRIX_2, 2, "cooperativeMatrixReductions")},
    {5431, FLAG(MATRIX_2, 3, "cooperativeMatrixConversions")},
    {5432, FLAG(MATRIX_2, 4, "cooperativeMatrixPerElementOperations")},
    {5433, FLAG(MATRIX_2, 5, "cooperativeMatrixTensorAddressing")},
    {5434, FLAG(MATRIX_2, 6, "cooperativeMatrixBlockLoads")},
    {5439, FLAG(MATRIX_2, 5, "cooperativeMatrixTensorAddressing")},
    {SpvCapabilityAtomicFloat32MinMaxEXT,
     FLAG(ATOMIC_FLOAT_2, 3, "shaderBufferFloat32AtomicMinMax")},
    {SpvCapabilityAtomicFloat32MinMaxEXT,
     FLAG(ATOMIC_FLOAT_2, 8, "shaderSharedFloat32AtomicMinMax")},
    {SpvCapabilityAtomicFloat64MinMaxEXT,
     FLAG(ATOMIC_FLOAT_2, 4, "shaderBufferFloat64AtomicMinMax")},
    {SpvCapabilityAtomicFloat64MinMaxEXT,
     FLAG(ATOMIC_FLOAT_2, 9, "shaderSharedFloat64AtomicMinMax")},
    {SpvCapabilityAtomicFloat16MinMaxEXT,
     FLAG(ATOMIC_FLOAT_2, 2, "shaderBufferFloat16AtomicMinMax")},
    {SpvCapabilityAtomicFloat16MinMaxEXT,
     FLAG(ATOMIC_FLOAT_2, 7, "shaderSharedFloat16AtomicMinMax")},
    {SpvCapabilityExpectAssumeKHR, FLAG(EXPECT, 0, "shaderExpectAssume")},
    {SpvCapabilityDotProductInputAll, FLAG(DOT_PRODUCT, 0, "shaderIntegerDotProduct")},
    {SpvCapabilityDotProductInput4x8Bit, FLAG(DOT_PRODUCT, 0, "shaderIntegerDotProduct")},
    {SpvCapabilityDotProductInput4x8BitPacked, FLAG(DOT_PRODUCT, 0, "shaderIntegerDotProduct")},
    {SpvCapabilityDotProduct, FLAG(DOT_PRODUCT, 0, "shaderIntegerDotProduct")},
    {6022, FLAG(MATRIX, 0, "VK_KHR_cooperative_matrix")},
    {6024, FLAG(REPLICATED, 0, "shaderReplicatedComposites")},
    {SpvCapabilityGroupNonUniformRotateKHR, FLAG(ROTATE, 0, "shaderSubgroupRotate")},
    {6029, FLAG(FLOAT_CONTROLS_2, 0, "shaderFloatControls2")},
    {SpvCapabilityAtomicFloat32AddEXT, FLAG(ATOMIC_FLOAT, 1, "shaderBufferFloat32AtomicAdd")},
    {SpvCapabilityAtomicFloat32AddEXT, FLAG(ATOMIC_FLOAT, 5, "shaderSharedFloat32AtomicAdd")},
    {SpvCapabilityAtomicFloat64AddEXT, FLAG(ATOMIC_FLOAT, 3, "shaderBufferFloat64AtomicAdd")},
    {SpvCapabilityAtomicFloat64AddEXT, FLAG(ATOMIC_FLOAT, 7, "shaderSharedFloat64AtomicAdd")},
    {SpvCapabilityAtomicFloat16AddEXT, FLAG(ATOMIC_FLOAT_2, 1, "shaderBufferFloat16AtomicAdd")},
    {SpvCapabilityAtomicFloat16AddEXT, FLAG(ATOMIC_FLOAT_2, 6, "shaderSharedFloat16AtomicAdd")},
};

static bool find_extensions(VkPhysicalDevice physical, uint32_t version, vulkan_features *features,
                            tl_error *err) {
    uint32_t count = 0;
    if (!VK_TRY(err, EnumerateDeviceExtensionProperties, physical, NULL, &count, NULL))
        return false;
    VkExtensionProperties *offered = xcalloc(count + 1, sizeof(*offered));
    bool ok = VK_TRY(err, EnumerateDeviceExtensionProperties, physical, NULL, &count, offered);
    for (int group = 0; ok && group < FEATURES_COUNT; group++) {
        features->present[group] = GROUPS[group].in_vulkan_1_3 && version >= VK_API_VERSION_1_3;
        for (uint32_t i = 0; i < count && !features->present[group]; i++) {
            if (string_equal(offered[i].extensionName, GROUPS[group].extension)) {
                features->present[group] = VK_TRUE;
                features->extensions[features->extension_count++] = GROUPS[group].extension;
            }
        }
    }
    free(offered);
    return ok;
}

/* Bounds checks would slow kernels down and turn their stray reads into harmless zeros. */
static void drop_unwanted(vulkan_features *features) {
    enum { MATRIX_ROBUST_BUFFER_ACCESS = 1 };
    VkPhysicalDeviceFeatures offered = features->core.features;
    features->core.features = (VkPhysicalDeviceFeatures){.shaderFloat64 = offered.shaderFloat64,
                                                         .shaderInt64 = offered.shaderInt64,
                                                         .shaderInt16 = offered.shaderInt16};
    features->groups[FEATURES_MATRIX].flags[MATRIX_ROBUST_BUFFER_ACCESS] = VK_FALSE;
    features->groups[FEATURES_MATRIX_NV].flags[MATRIX_ROBUST_BUFFER_ACCESS] = VK_FALSE;
    features->v11.protectedMemory = VK_FALSE;
    features->v11.multiviewGeometryShader = VK_FALSE;
    features->v11.multiviewTessellationShader = VK_FALSE;
    features->v12.bufferDeviceAddressCaptureReplay = VK_FALSE;
    features->v12.bufferDeviceAddressMultiDevice = VK_FALSE;
}

bool vulkan_features_query(VkPhysicalDevice physical, uint32_t version, vulkan_features *features,
                           tl_error *err) {
    *features =
        (vulkan_features){.core = {.sType = TYPE(FEATURES_2), .pNext = &features->v11},
                          .v11 = {.sType = TYPE(VULKAN_1_1_FEATURES), .pNext = &features->v12},
                          .v12 = {.sType = TYPE(VULKAN_1_2_FEATURES)}};
    if (!find_extensions(physical, version, features, err))
        return false;
    for (int group = 0; group < FEATURES_COUNT; group++) {
        if (!features->present[group] || !GROUPS[group].type)
            continue;
        features->groups[group].type = (VkStructureType)GROUPS[group].type;
        features->groups[group].next = features->v12.pNext;
        features->v12.pNext = &features->groups[group];
    }
    vk.GetPhysicalDeviceFeatures2(physical, &features->core);
    drop_unwanted(features);
    return true;
}

/* Those of Vulkan 1.0 and the float controls need no feature. */
static bool is_always_there(uint32_t number) {
    return number < 61 || (number >= 4464 && number <= 4468) || number == 4437 || number == 5301;
}

static bool check_capability(const vulkan_features *features, VkSubgroupFeatureFlags subgroup_ops,
                             uint32_t number, tl_error *err) {
    const char *missing = NULL;
    for (size_t i = 0; i < COUNT_OF(CAPABILITIES); i++) {
        const capability *row = &CAPABILITIES[i];
        if (row->number != number)
            continue;
        VkBool32 flag = row->subgroup_op & subgroup_ops;
        if (!row->subgroup_op)
            memcpy(&flag, (const char *)features + row->offset, sizeof(flag));
        if (flag)
            return true;
        missing = missing ? missing : row->name;
    }
    if (missing)
        return error_set_kind(err, ERROR_UNSUPPORTED, "the device lacks %s", missing);
    return is_always_there(number) ||
           error_set_kind(err, ERROR_UNSUPPORTED, "SPIR-V capability %u is not enabled", number);
}

bool vulkan_features_check(const vulkan_features *features, VkSubgroupFeatureFlags subgroup_ops,
                           const spirv_module *module, tl_error *err) {
    SPIRV_EACH(at, module) {
        if (spirv_op(at) == SpvOpCapability &&
            !check_capability(features, subgroup_ops, spirv_word(at, 1), err))
            return false;
    }
    return true;
}

bool vulkan_module_uses_subgroups(const spirv_module *module) {
    SPIRV_EACH(at, module) {
        uint32_t number = spirv_op(at) == SpvOpCapability ? spirv_word(at, 1) : 0;
        bool matrices = number == 5357 || number == 6022;
        if ((number >= 61 && number <= 68) || number == 4423 || number == 4431 || matrices)
            return true;
    }
    return false;
}
