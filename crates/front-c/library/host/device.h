// What the CUDA runtime says of its one device. The limits are those of an H100, so that a program
// which sizes its grid by them makes the same launches.
struct cudaDeviceProp {
    char name[256];
    size_t totalGlobalMem, totalConstMem, memPitch, textureAlignment;
    size_t sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor;
    int major, minor, warpSize, multiProcessorCount;
    int regsPerBlock, regsPerMultiprocessor;
    int maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor;
    int maxThreadsDim[3], maxGridSize[3];
    int clockRate, memoryClockRate, memoryBusWidth, l2CacheSize;
    int deviceOverlap, asyncEngineCount, concurrentKernels, canMapHostMemory;
    int unifiedAddressing, managedMemory, concurrentManagedAccess;
    int integrated, kernelExecTimeoutEnabled, computeMode, ECCEnabled, cooperativeLaunch;
};

__host__ cudaError_t cudaGetDeviceCount(int *count) {
    *count = 1;
    return cudaSuccess;
}
__host__ cudaError_t cudaGetDevice(int *device) {
    *device = 0;
    return cudaSuccess;
}
__host__ cudaError_t cudaSetDevice(int device) {
    return device == 0 ? cudaSuccess : cudaErrorInvalidDevice;
}

__host__ cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
    cudaDeviceProp &own = *properties;
    memset(properties, 0, sizeof own);
    strcpy(own.name, "Lanelab (no real GPU)");
    own.totalGlobalMem = 1ul << 30;
    own.totalConstMem = 64 << 10;
    own.memPitch = INT_MAX;
    own.textureAlignment = LIB_PITCH;
    own.sharedMemPerBlock = own.sharedMemPerBlockOptin = 48 << 10;
    own.sharedMemPerMultiprocessor = 228 << 10;
    own.major = 9;
    own.warpSize = 32;
    own.multiProcessorCount = 132;
    own.regsPerBlock = own.regsPerMultiprocessor = 65536;
    own.maxThreadsPerBlock = own.maxThreadsDim[0] = own.maxThreadsDim[1] = 1024;
    own.maxThreadsDim[2] = 64;
    own.maxThreadsPerMultiProcessor = 2048;
    own.maxBlocksPerMultiProcessor = 32;
    own.maxGridSize[0] = INT_MAX;
    own.maxGridSize[1] = own.maxGridSize[2] = 65535;
    own.clockRate = 1980000;
    own.memoryClockRate = 2619000;
    own.memoryBusWidth = 5120;
    own.l2CacheSize = 50 << 20;
    own.asyncEngineCount = 3;
    own.deviceOverlap = own.concurrentKernels = own.canMapHostMemory = 1;
    own.unifiedAddressing = own.managedMemory = own.concurrentManagedAccess = 1;
    return cudaSetDevice(device);
}

enum cudaDeviceAttr {
    cudaDevAttrMaxThreadsPerBlock = 1,
    cudaDevAttrMaxSharedMemoryPerBlock = 8,
    cudaDevAttrWarpSize = 10,
    cudaDevAttrClockRate = 13,
    cudaDevAttrMultiProcessorCount = 16,
    cudaDevAttrMemoryClockRate = 36,
    cudaDevAttrGlobalMemoryBusWidth = 37,
    cudaDevAttrL2CacheSize = 38,
    cudaDevAttrMaxThreadsPerMultiProcessor = 39,
    cudaDevAttrComputeCapabilityMajor = 75,
    cudaDevAttrComputeCapabilityMinor = 76,
    cudaDevAttrConcurrentManagedAccess = 89,
};

__host__ cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
    cudaDeviceProp own;
    const cudaError_t status = cudaGetDeviceProperties(&own, device);
    switch (attribute) {
        case cudaDevAttrMaxThreadsPerBlock: *value = own.maxThreadsPerBlock; break;
        case cudaDevAttrMaxSharedMemoryPerBlock: *value = own.sharedMemPerBlock; break;
        case cudaDevAttrWarpSize: *value = own.warpSize; break;
        case cudaDevAttrClockRate: *value = own.clockRate; break;
        case cudaDevAttrMultiProcessorCount: *value = own.multiProcessorCount; break;
        case cudaDevAttrMemoryClockRate: *value = own.memoryClockRate; break;
        case cudaDevAttrGlobalMemoryBusWidth: *value = own.memoryBusWidth; break;
        case cudaDevAttrL2CacheSize: *value = own.l2CacheSize; break;
        case cudaDevAttrMaxThreadsPerMultiProcessor:
            *value = own.maxThreadsPerMultiProcessor;
            break;
        case cudaDevAttrComputeCapabilityMajor: *value = own.major; break;
        case cudaDevAttrComputeCapabilityMinor: *value = own.minor; break;
        case cudaDevAttrConcurrentManagedAccess: *value = own.concurrentManagedAccess; break;
        default: return cudaErrorInvalidValue;
    }
    return status;
}
