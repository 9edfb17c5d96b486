// The CUDA runtime. A launch has ended by the time the host goes on, so streams and events only
// keep their handles.
#define CUDART_VERSION 13000
#define CUDART_CB

enum cudaError {
    cudaSuccess = 0,
    cudaErrorInvalidValue = 1,
    cudaErrorMemoryAllocation = 2,
    cudaErrorInvalidConfiguration = 9,
    cudaErrorInvalidDevice = 101,
    cudaErrorNotReady = 600,
    cudaErrorIllegalAddress = 700,
};
typedef cudaError cudaError_t;

__host__ const char *cudaGetErrorName(cudaError_t error) {
    switch (error) {
        case cudaSuccess: return "cudaSuccess";
        case cudaErrorInvalidValue: return "cudaErrorInvalidValue";
        case cudaErrorMemoryAllocation: return "cudaErrorMemoryAllocation";
        case cudaErrorInvalidConfiguration: return "cudaErrorInvalidConfiguration";
        case cudaErrorInvalidDevice: return "cudaErrorInvalidDevice";
        case cudaErrorNotReady: return "cudaErrorNotReady";
        case cudaErrorIllegalAddress: return "cudaErrorIllegalAddress";
    }
    return "unrecognized error code";
}
__host__ const char *cudaGetErrorString(cudaError_t error) {
    switch (error) {
        case cudaSuccess: return "no error";
        case cudaErrorInvalidValue: return "invalid argument";
        case cudaErrorMemoryAllocation: return "out of memory";
        case cudaErrorInvalidConfiguration: return "invalid configuration argument";
        case cudaErrorInvalidDevice: return "invalid device ordinal";
        case cudaErrorNotReady: return "device not ready";
        case cudaErrorIllegalAddress: return "an illegal memory access was encountered";
    }
    return "unrecognized error code";
}
__host__ cudaError_t cudaGetLastError() { return __service_last_error(0, true); }
__host__ cudaError_t cudaPeekAtLastError() { return __service_last_error(0, false); }
__host__ cudaError_t cudaDeviceSynchronize() { return __service_synchronise(0); }
__host__ cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
__host__ cudaError_t cudaDeviceReset() {
    cudaDeviceSynchronize();
    return cudaSuccess;
}

// Memory.
#define cudaHostAllocDefault 0
#define cudaHostAllocPortable 1
#define cudaHostAllocMapped 2
#define cudaHostAllocWriteCombined 4
#define cudaMemAttachGlobal 1
#define cudaCpuDeviceId (-1)
enum cudaMemcpyKind {
    cudaMemcpyHostToHost,
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyDeviceToDevice,
    cudaMemcpyDefault,
};
struct CUstream_st { int unused; };
typedef CUstream_st *cudaStream_t;

template <class T> __host__ cudaError_t __allocate_for(T **pointer, int kind, size_t bytes) {
    *pointer = bytes ? (T *)__service_allocate(NULL, kind, bytes) : (T *)NULL;
    return *pointer || !bytes ? cudaSuccess : cudaPeekAtLastError();
}
template <class T> __host__ cudaError_t cudaMalloc(T **pointer, size_t bytes) {
    return __allocate_for(pointer, LIB_DEVICE, bytes);
}
template <class T>
__host__ cudaError_t cudaMallocManaged(T **pointer, size_t bytes, uint flags = 1) {
    return __allocate_for(pointer, LIB_MANAGED, bytes);
}
template <class T>
__host__ cudaError_t cudaMallocHost(T **pointer, size_t bytes, uint flags = 0) {
    return __allocate_for(pointer, LIB_PINNED, bytes);
}
template <class T> __host__ cudaError_t cudaHostAlloc(T **pointer, size_t bytes, uint flags) {
    return __allocate_for(pointer, LIB_PINNED, bytes);
}
template <class T>
__host__ cudaError_t cudaHostGetDevicePointer(T **pointer, void *host, uint flags) {
    *pointer = (T *)host;
    return cudaSuccess;
}
__host__ cudaError_t cudaFree(void *pointer) { return __service_release(0, LIB_DEVICE, pointer); }
__host__ cudaError_t cudaFreeHost(void *pointer) {
    return __service_release(0, LIB_PINNED, pointer);
}

__host__ cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
    return __service_copy(0, to, from, bytes, kind);
}
__host__ cudaError_t cudaMemset(void *to, int byte, size_t bytes) {
    return __service_fill(0, to, byte, bytes);
}
__host__ cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes,
                                     cudaMemcpyKind kind, cudaStream_t stream = 0) {
    return cudaMemcpy(to, from, bytes, kind);
}
__host__ cudaError_t cudaMemsetAsync(void *to, int byte, size_t bytes, cudaStream_t stream = 0) {
    return cudaMemset(to, byte, bytes);
}
__host__ cudaError_t cudaMemPrefetchAsync(const void *data, size_t bytes, int device,
                                          cudaStream_t stream = 0) {
    return cudaSuccess;
}
template <class T>
__host__ cudaError_t cudaMemcpyToSymbol(const T &symbol, const void *from, size_t bytes,
                                        size_t offset = 0,
                                        cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
    return cudaMemcpy((char *)&symbol + offset, from, bytes, kind);
}
template <class T>
__host__ cudaError_t cudaMemcpyFromSymbol(void *to, const T &symbol, size_t bytes,
                                          size_t offset = 0,
                                          cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
    return cudaMemcpy(to, (const char *)&symbol + offset, bytes, kind);
}

// Rows start at multiples of this many bytes.
#define LIB_PITCH 512
template <class T>
__host__ cudaError_t cudaMallocPitch(T **pointer, size_t *pitch, size_t width, size_t height) {
    *pitch = (width + LIB_PITCH - 1) / LIB_PITCH * LIB_PITCH;
    return cudaMalloc(pointer, *pitch * height);
}
__host__ cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                  size_t width, size_t height, cudaMemcpyKind kind) {
    cudaError_t status = cudaSuccess;
    for (size_t row = 0; row < height && status == cudaSuccess; row++) {
        const char *source = (const char *)from + row * from_pitch;
        status = cudaMemcpy((char *)to + row * to_pitch, source, width, kind);
    }
    return status;
}

// Streams and events.
#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2
struct CUevent_st { double milliseconds; };
typedef CUevent_st *cudaEvent_t;

__host__ cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    __service_add_stream(0);
    *stream = (cudaStream_t)malloc(sizeof(CUstream_st));
    return cudaSuccess;
}
__host__ cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, uint flags) {
    return cudaStreamCreate(stream);
}
__host__ cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    free(stream);
    return cudaSuccess;
}
__host__ cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return cudaDeviceSynchronize(); }
__host__ cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, uint flags = 0) {
    return cudaSuccess;
}
__host__ cudaError_t cudaEventCreate(cudaEvent_t *event, uint flags = 0) {
    *event = (cudaEvent_t)calloc(1, sizeof(CUevent_st));
    return cudaSuccess;
}
__host__ cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, uint flags) {
    return cudaEventCreate(event);
}
__host__ cudaError_t cudaEventDestroy(cudaEvent_t event) {
    free(event);
    return cudaSuccess;
}
__host__ cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = 0) {
    event->milliseconds = __milliseconds();
    return cudaSuccess;
}
__host__ cudaError_t cudaEventSynchronize(cudaEvent_t event) { return cudaDeviceSynchronize(); }
__host__ cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaDeviceSynchronize(); }
__host__ cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    *milliseconds = end->milliseconds - start->milliseconds;
    return cudaSuccess;
}
