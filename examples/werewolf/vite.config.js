import understudy from 'understudy/vite';

export default { plugins: [understudy()] };
